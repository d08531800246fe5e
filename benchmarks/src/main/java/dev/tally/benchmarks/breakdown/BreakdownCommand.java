package dev.tally.benchmarks.breakdown;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.BrokerBenchmark;
import dev.tally.benchmarks.harness.Jvm;
import dev.tally.benchmarks.harness.RedisGauges;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.BacklogTopics;
import dev.tally.benchmarks.workload.Listings;
import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.Jedis;

@Command(
        name = "breakdown",
        description = "Times an agency's top 20 listings, by a breakdown and by posting all its ids.")
public final class BreakdownCommand extends BrokerBenchmark {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int DAYS = 30;
    private static final int ROWS = 20;
    private static final String LISTINGS = "{entity: sku}";
    private static final String AGENCIES = "{kind: agency, entity: agency, breakdown: {listing: sku}}";

    @Option(names = "--listings", description = "Of the agency.")
    int listings = 10_000;

    @Option(names = "--seconds", description = "Of warm-up, and again of timing, for each way to ask.")
    int seconds = 8;

    @Option(names = "--baseline-jar", description = "The tally.jar that is given the ids. Default: --jar")
    @Nullable
    Path baselineJar;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Map<String, Long> views = new HashMap<>();

    private record Way(
            String label,
            Path jar,
            String counters,
            String path,
            @Nullable String body) {}

    @Override
    public Integer call() throws Exception {
        try (Broker broker = brokerOptions.start()) {
            String topic = broker.topics().create("agency", 2);
            produce(broker, topic);
            String ids = JSON.writeValueAsString(Map.of(
                    "entity",
                    views.keySet(),
                    "event",
                    List.of("view"),
                    "last",
                    DAYS + "d",
                    "step",
                    "total",
                    "sum",
                    false));
            System.out.print(
                    Table.header("Top " + ROWS + " of " + listings + " listings", "Median ms", "p99 ms", "Redis MB"));
            double posted = time(
                    broker,
                    topic,
                    new Way(
                            "POST /v1/counts",
                            Objects.requireNonNullElse(baselineJar, jvms.jar()),
                            LISTINGS,
                            "/v1/counts",
                            ids));
            double ranked = time(
                    broker,
                    topic,
                    new Way(
                            "GET /v1/top",
                            jvms.jar(),
                            LISTINGS + ", " + AGENCIES,
                            "/v1/top?kind=agency&entity=17&by=listing&event=view&last=" + DAYS + "d&limit=" + ROWS,
                            null));
            System.out.println("\nThe breakdown is " + Table.text(posted / ranked) + " times as fast.");
        }
        return 0;
    }

    /** A listing is viewed on about a third of its days, today among them, and the most popular ones on all. */
    private void produce(Broker broker, String topic) {
        SplittableRandom random = new SplittableRandom(1);
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        try (KafkaProducer<byte[], byte[]> producer = broker.topics().producer()) {
            for (int age = DAYS - 1; age >= 0; age--) {
                for (int rank = 1; rank <= listings; rank++) {
                    String sku = Listings.Ids.NUMERIC.of(Listings.number(rank));
                    int count = random.nextInt(1 + listings / 10 / rank) + (random.nextInt(3) == 0 ? 1 : 0);
                    views.merge(sku, (long) count, Long::sum);
                    if (count > 0) {
                        String event = JSON.createObjectNode()
                                .put("agency", 17)
                                .put("sku", sku)
                                .put("event", "view")
                                .put("time", today.minusDays(age).toString())
                                .put("count", count)
                                .toString();
                        var unused = producer.send(new ProducerRecord<>(topic, event.getBytes(UTF_8)));
                    }
                }
            }
        }
    }

    /** Returns the median in milliseconds, up to the reply's last byte. */
    private double time(Broker broker, String topic, Way way) throws Exception {
        Path config = Files.writeString(
                Scratch.directory("breakdown").resolve("tally.yaml"),
                "topics: {" + topic + ": {count: count, counters: [" + way.counters + "]}}");
        int port = Ports.free();
        try (LocalRedis redis = LocalRedis.start();
                Jedis jedis = redis.connect()) {
            List<String> store = List.of("--redis", redis.url(), "--name", BacklogTopics.uniqueName("store"));
            try (Jvm worker = start(
                    way,
                    store,
                    "run",
                    "--kafka",
                    broker.address(),
                    "--topic",
                    topic,
                    "--config",
                    config.toString(),
                    "--http",
                    "off",
                    "--until-caught-up")) {
                worker.awaitSuccess();
            }
            try (Jvm server = start(way, store, "serve", "--http", Ports.HOST + ":" + port)) {
                HttpRequest.Builder builder =
                        HttpRequest.newBuilder(URI.create("http://" + Ports.HOST + ":" + port + way.path));
                HttpRequest request = way.body == null
                        ? builder.build()
                        : builder.header("Content-Type", "application/json")
                                .POST(HttpRequest.BodyPublishers.ofString(way.body))
                                .build();
                check(firstReply(server, request));
                var unused = repeat(request);
                Samples millis = repeat(request);
                System.out.print(Table.row(
                        way.label,
                        millis.median(),
                        millis.percentile(99),
                        RedisGauges.read(jedis).usedMemory() / 1e6));
                return millis.median();
            }
        }
    }

    private static Jvm start(Way way, List<String> store, String... command) {
        return new Jvm(Stream.of(List.of("-Xmx512m", "-jar", way.jar.toString()), List.of(command), store)
                .flatMap(List::stream)
                .toList());
    }

    private byte[] firstReply(Jvm server, HttpRequest request) throws IOException, InterruptedException {
        while (server.isAlive()) {
            try {
                return ask(request);
            } catch (ConnectException starting) {
                Thread.sleep(100);
            }
        }
        throw server.failure("the server ended");
    }

    private Samples repeat(HttpRequest request) throws IOException, InterruptedException {
        List<Double> millis = new ArrayList<>();
        for (long end = System.nanoTime() + seconds * 1_000_000_000L; System.nanoTime() < end; ) {
            long start = System.nanoTime();
            var unused = ask(request);
            millis.add((System.nanoTime() - start) / 1e6);
        }
        return Samples.of(millis, time -> time);
    }

    private byte[] ask(HttpRequest request) throws IOException, InterruptedException {
        HttpResponse<byte[]> reply = http.send(request, HttpResponse.BodyHandlers.ofByteArray());
        if (reply.statusCode() != 200) {
            throw new IllegalStateException(new String(reply.body(), UTF_8));
        }
        return reply.body();
    }

    private void check(byte[] body) throws IOException {
        JsonNode reply = JSON.readTree(body);
        Map<String, Long> found = new HashMap<>();
        reply.path("values")
                .forEach(row -> found.put(
                        row.path("listing").asText(), row.path("count").asLong()));
        reply.path("entities")
                .forEach(row -> found.put(
                        row.path("entity").asText(), row.findPath("total").asLong()));
        if (!leaders(found).equals(leaders(views))) {
            throw new IllegalStateException(
                    "The top listings are " + leaders(found) + ", and should be " + leaders(views));
        }
    }

    private static List<Map.Entry<String, Long>> leaders(Map<String, Long> counts) {
        return counts.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(ROWS)
                .toList();
    }
}
