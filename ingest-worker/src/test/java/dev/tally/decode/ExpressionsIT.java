package dev.tally.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Site;
import dev.tally.publish.Previews;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example mappings on real servers. Each record is made from known parts, which give the expected counts. */
class ExpressionsIT {
    private static final Path EXAMPLES = Path.of("../examples/mappings");
    private static final String DAY = "2024-03-01";
    private static final int RECORDS = 3_000;

    @AutoClose
    private final Site site = new Site().createTopic(2).set("--shards", "4");

    @TempDir
    private Path directory;

    private final Random random = new Random(17);
    private final List<String> records = new ArrayList<>();

    private void configure(String yaml) throws IOException {
        site.set(
                "--config",
                Files.writeString(directory.resolve("tally.yaml"), yaml).toString());
    }

    /** Returns the example's own records, which serve as templates. */
    private List<String> useExample(String name, String topic) throws IOException {
        configure(Files.readString(EXAMPLES.resolve(name + ".yaml"))
                .replace("\n  " + topic + ":", "\n  " + site.topic() + ":"));
        return Files.readAllLines(EXAMPLES.resolve(name + ".jsonl"));
    }

    private void send() {
        site.sendRecords(records.stream()
                .map(json -> new ProducerRecord<byte[], byte[]>(site.topic(), json.getBytes(UTF_8)))
                .toList());
    }

    private void countAndCompare() {
        send();
        site.catchUp();
        site.assertExact();
        site.call("verify").assertSuccess();
    }

    @Test
    void anNginxLogWithoutRobotsAndWithTheIdFromTheUrl() throws IOException {
        List<String> samples = useExample("nginx", "access");
        for (int i = 0; i < RECORDS; i++) {
            int sample = random.nextInt(samples.size());
            String id = Integer.toString(random.nextInt(200));
            records.add(samples.get(sample).replace("/123", "/" + id).replace("=mail", "=mail&n=" + i));
            if (sample < 2) {
                site.expected().add("listing", id, "view", DAY, 1);
                site.expected().add("source", sample == 0 ? "mail" : "example.co.uk", "view", DAY, 1);
            }
        }
        records.add(samples.get(0).replace("\"200\"", "\"-\""));
        countAndCompare();

        assertThat(site.deadLetters()).hasSize(1);
        assertThat(site.call("dead-letters", "--format", "jsonl")
                        .assertSuccess()
                        .rows()
                        .get(0)
                        .get("example")
                        .asText())
                .startsWith("if `record.status < 400 &&")
                .endsWith("fails: record.status is \"-\", not a number");
    }

    @Test
    void aGa4Export() throws IOException {
        List<String> samples = useExample("ga4", "ga4");
        for (int i = 0; i < RECORDS; i++) {
            int sample = random.nextInt(samples.size());
            int id = random.nextInt(50);
            int cents = random.nextInt(100_000);
            records.add(samples.get(sample)
                    .replace("shoes", "p" + id)
                    .replace("A-100", "A-" + id)
                    .replace("19.99", cents / 100 + "." + cents / 10 % 10 + cents % 10));
            if (sample == 0) {
                site.expected().add("page", "/p" + id, "page_view", DAY, 1);
            } else if (sample == 1) {
                site.expected().add("product", "A-" + id, "revenue-cents", DAY, cents);
                site.expected().add("product", "B-200", "revenue-cents", DAY, 500);
            }
        }
        countAndCompare();
        assertThat(site.deadLetters()).isEmpty();
    }

    @Test
    void snowplowProductViews() throws IOException {
        List<String> samples = useExample("snowplow-products", "enriched");
        for (int i = 0; i < RECORDS; i++) {
            int sample = random.nextInt(samples.size());
            String id = "P" + random.nextInt(50);
            records.add(samples.get(sample).replace("A-100", id).replaceFirst("\"e\\d\"", "\"e" + i + "\""));
            if (sample == 0) {
                site.expected().add("product", id, "view", DAY, 1);
            }
        }
        countAndCompare();
        assertThat(site.deadLetters()).isEmpty();
    }

    @Test
    void aCsvFileWhoseColumnsOnlyExpressionsName() throws IOException {
        configure("topics:\n  " + site.topic() + ":\n" + """
                    if: "record.status < 400 && !record.user_agent.matches('(?i)bot')"
                    entity: {expr: "record.ids.split('|').map(id, record.country + ':' + id)"}
                    event: {const: cents}
                    time: {expr: record.day}
                    count: {expr: "record.price * record.quantity"}
                    scale: 2
                """);
        Path csv = Files.writeString(directory.resolve("rows.csv"), """
                Status;User Agent;ids;country;day;price;quantity
                200;;7|8|9;NO;2024-03-01;19.99;3
                99;Firefox;7.0;SE;2024-03-01;2,50;2
                404;Firefox;7;NO;2024-03-01;1;1
                200;A Bot;7;NO;2024-03-01;1;1
                """);
        site.call("publish", csv.toString()).assertSuccess();
        site.catchUp();

        List.of("NO:7", "NO:8", "NO:9").forEach(id -> site.expected().add("entity", id, "cents", DAY, 5_997));
        site.expected().add("entity", "SE:7", "cents", DAY, 500);
        site.assertExact();
    }

    @Test
    void previewShowsEachValueAndTheConditionThatDroppedARecord() {
        List<String> details = Previews.call(
                        "--config", EXAMPLES.resolve("nginx.yaml"), EXAMPLES.resolve("nginx.jsonl"))
                .assertSuccess()
                .rows()
                .stream()
                .map(row -> row.path("detail").asText())
                .toList();

        assertThat(details.get(0)).contains("entity `regex.extract(record.url, '^/listing/([0-9]+)')` is \"123\"");
        assertThat(details.get(4)).endsWith("is false, because of `!record.agent.matches(\"(?i)bot|crawl|spider\")`");
        assertThat(details.get(5)).endsWith("is false, because of `record.status < 400`");
    }

    @Test
    void celIsLoadedOnlyForAMappingWithAnExpression() throws IOException, InterruptedException {
        assertThat(classesLoadedByPreview("segment"))
                .contains("TopicDecoder")
                .doesNotContain(" dev.cel.", " com.google.re2j.");
        assertThat(classesLoadedByPreview("nginx")).contains(" dev.cel.");
    }

    private static String classesLoadedByPreview(String example) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-verbose:class",
                        "-jar",
                        System.getProperty("tally.jar"),
                        "preview",
                        "--zone",
                        "UTC",
                        "--config",
                        EXAMPLES.resolve(example + ".yaml").toString(),
                        EXAMPLES.resolve(example + ".jsonl").toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).isZero();
        return output;
    }
}
