package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class SplitsIT {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final List<String> EVENTS = List.of("view", "view2", "view all");
    /** With the events and devices, more series than a live or a sealed hash has names for. */
    private static final List<String> COUNTRIES = Stream.concat(
                    Stream.of("NO"), IntStream.range(0, 39).mapToObj(number -> "c" + number))
            .toList();

    @AutoClose
    private final Site site = new Site().inZone("UTC").set("--shards", "2");

    @TempDir
    private Path directory;

    private final Random random = new Random(1);

    /** Stays live, where a worker that runs for some seconds would seal any earlier day. */
    private final String today = LocalDate.now(ZoneOffset.UTC).toString();

    /** Each event with the values that it should count under. */
    private final List<Map<String, String>> sent = new ArrayList<>();

    private void configure(String rules) throws IOException {
        Path file = Files.writeString(directory.resolve("tally.yaml"), "topics: {" + site.topic() + ": " + rules + "}");
        site.set("--config", file.toString());
    }

    private void count(int events, List<String> devices, List<String> countries) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int i = 0; i < events; i++) {
            Map<String, String> event = new TreeMap<>(Map.of(
                    "entity", pick(List.of("1", "2", "3")),
                    "event", pick(EVENTS),
                    "time", pick(List.of("2024-03-01", today)),
                    "device", pick(List.of("mobile", "desktop", "tv", "")),
                    "country", pick(COUNTRIES)));
            records.add(new ProducerRecord<>(
                    site.topic(), JSON.valueToTree(event).toString().getBytes(UTF_8)));
            event.compute("device", (field, value) -> devices.contains(value) ? value : "other");
            event.compute("country", (field, value) -> countries.contains(value) ? value : "other");
            event.put("period", event.get("time"));
            sent.add(event);
        }
        site.sendRecords(records);
        site.catchUp();
    }

    private String pick(List<String> values) {
        return values.get(random.nextInt(values.size()));
    }

    private Map<List<String>, Long> printed(String command, String... columns) {
        return site.call((command + " --format jsonl").split(" ", -1)).assertSuccess().rows().stream()
                .collect(Collectors.toMap(
                        row -> Stream.of(columns)
                                .map(name -> row.get(name).asText())
                                .toList(),
                        row -> row.get("count").asLong()));
    }

    private void assertPrints(String command, Predicate<Map<String, String>> wanted, String... columns) {
        assertThat(printed(command, columns))
                .isNotEmpty()
                .isEqualTo(sent.stream()
                        .filter(wanted)
                        .collect(Collectors.groupingBy(
                                event -> Stream.of(columns).map(event::get).toList(), Collectors.counting())));
    }

    private void assertEveryCounter() {
        assertPrints("export --by device,country", any -> true, "entity", "event", "period", "device", "country");
    }

    @Test
    void splitsStayExactThroughChangesOfTheListAndARestore() throws IOException {
        site.createTopic(1);
        count(200, List.of(), List.of());
        site.call("query", "1", "--by", "device").assertFailure(2, "--by names device");
        configure("{split: {device: [tv]}}");
        count(200, List.of("tv"), List.of());
        configure("{split: {device: [mobile, desktop], country: " + COUNTRIES + "}}");
        count(4_000, List.of("mobile", "desktop"), COUNTRIES);

        try (Jedis redis = Shared.redis().connect()) {
            assertThat(redis.keys(site.name() + ":*:live:*"))
                    .as("with lists")
                    .anyMatch(key -> redis.hexists(key, "\n"));
            assertThat(redis.keys(site.name() + ":*:sealed:*")).isNotEmpty();
        }
        assertEveryCounter();
        assertPrints("export", any -> true, "entity", "event", "period");
        assertPrints("query 1 2 3 --event view", event -> event.get("event").equals("view"), "entity", "period");
        assertPrints(
                "query --all --event view --where country=NO --where country=other --by device",
                event -> event.get("event").equals("view")
                        && event.get("country").matches("NO|other"),
                "period",
                "device");
        site.call("export", "--where", "device=mobil").assertFailure(2, "did you mean mobile?");
        for (String command : List.of("query 1", "query --all", "export", "top")) {
            // Of the live tier, then of the sealed one.
            for (String range : List.of("--from " + today, "--to 2024-03-31")) {
                assertThat(site.call((command + " --where device=mobile " + range).split(" ", -1))
                                .assertSuccess()
                                .err())
                        .containsPattern("incomplete: counts of .* without the split field device");
            }
        }

        String backups = directory.resolve("backups").toString();
        site.call("backup", backups).assertSuccess();
        site.set("--name", site.name() + "-copy");
        site.call("restore", backups).assertSuccess();
        assertEveryCounter();
        site.call("verify").assertSuccess();
    }

    @Test
    void verifySeesACountUnderTheWrongValue() throws IOException {
        site.createTopic(1).set("--shards", "1");
        configure("{split: {device: [mobile, desktop]}}");
        count(200, List.of("mobile", "desktop"), List.of());
        try (Jedis redis = Shared.redis().connect()) {
            String live = redis.keys(site.name() + ":*:live:" + today.replace("-", ""))
                    .iterator()
                    .next();
            redis.hincrBy(live, "entity\tview\tdevice=mobile\n1", 1);
            redis.hincrBy(live, "entity\tview\tdevice=desktop\n1", -1);
        }

        assertThat(site.call("verify", "--format", "jsonl")
                        .assertFailure(1, "2 counters differ")
                        .rows())
                .map(row -> row.get("split").asText())
                .containsExactlyInAnyOrder("device=mobile", "device=desktop");
    }

    @Test
    void editsByRobotsAndPeople() throws IOException {
        List<SampleFiles.Edit> edits = SampleFiles.edits();
        Path file = SampleFiles.writeJsonLines(directory.resolve("edits.jsonl.gz"), edits);
        edits.forEach(edit -> sent.add(Map.of("entity", edit.page(), "isRobot", "" + edit.isRobot())));
        configure("{entity: page, event: {const: edit}, split: {isRobot: [true, false]}}");
        site.call("publish", file.toString()).assertSuccess();
        site.catchUp();

        assertPrints("export --by isRobot", any -> true, "entity", "isRobot");
        assertPrints("query --all --by isRobot", any -> true, "isRobot");
    }
}
