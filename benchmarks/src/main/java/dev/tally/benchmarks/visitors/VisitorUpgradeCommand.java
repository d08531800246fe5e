package dev.tally.benchmarks.visitors;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.BrokerBenchmark;
import dev.tally.benchmarks.harness.Jvm;
import dev.tally.benchmarks.report.Table;
import dev.tally.local.LocalRedis;
import dev.tally.local.Scratch;
import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.apache.kafka.clients.producer.ProducerRecord;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.Jedis;

@Command(
        name = "visitors-upgrade",
        description = "The memory of a month of visitors in release 0.2.0, and once --jar has migrated that store.")
public final class VisitorUpgradeCommand extends BrokerBenchmark {
    private static final String NAME = "upgraded";
    /** Estimates are compared for so many listings, of every size. */
    private static final int COMPARED = 500;

    @Option(names = "--from", required = true, paramLabel = "JAR", description = "The tally.jar of release 0.2.0.")
    Path oldJar = Path.of("");

    @Option(names = "--every", description = "Loads one listing in this many.")
    int every = 256;

    @Override
    public Integer call() throws Exception {
        try (Broker broker = brokerOptions.start()) {
            SampledListings listings = new SampledListings(every);
            String topic = publish(broker, listings);
            System.out.print(Table.header("Views by", "0.2.0, MB a month", "Now, MB a month", "Ratio"));
            for (String period : List.of("month", "day")) {
                compare(broker, topic, listings, period);
            }
        }
        System.out.println("\nEvery estimate stayed the same.");
        return 0;
    }

    private static String publish(Broker broker, SampledListings listings) {
        String topic = broker.topics().create("visits", 1);
        SplittableRandom random = new SplittableRandom(1);
        try (var producer = broker.topics().producer()) {
            for (int listing = 0; listing < listings.size(); listing++) {
                DiscreteSampler daily = listings.dailyEvents(listing, "view", random);
                for (int day = 0; day < SampledListings.DAYS; day++) {
                    Event view = Event.of(listings.id(listing), "view")
                            .withTime(VisitedStore.FIRST_DAY
                                    .plusDays(day)
                                    .atStartOfDay()
                                    .toInstant(ZoneOffset.UTC));
                    random.ints(daily.sample(), 0, SampledListings.VISITORS).forEach(visitor -> {
                        var unused = producer.send(
                                new ProducerRecord<>(topic, EventAvro.encode(view.withVisitor("v" + visitor))));
                    });
                }
            }
        }
        return topic;
    }

    private void compare(Broker broker, String topic, SampledListings listings, String period) throws Exception {
        Path config = Files.writeString(
                Scratch.directory("visitors").resolve("tally.yaml"),
                "topics: {" + topic + ": {uniques: [view], uniques-by: " + period + "}}");
        List<String> run = List.of(
                "run",
                "--until-caught-up",
                "--kafka",
                broker.address(),
                "--topic",
                topic,
                "--shards",
                "1",
                "--config",
                config.toString());
        List<String> query = new ArrayList<>(List.of("query", "--visitors", "--format", "csv"));
        IntStream.range(0, COMPARED).forEach(i -> query.add(listings.id(i * listings.size() / COMPARED)));
        List<String> ofSite = List.of("query", "--visitors", "--format", "csv", "--all");
        try (LocalRedis redis = LocalRedis.start("--appendonly", "no");
                Jedis raw = redis.connect()) {
            List<Double> megabytes = new ArrayList<>();
            List<String> estimates = new ArrayList<>();
            for (Path jar : List.of(oldJar, jvms.jar())) {
                tally(jar, redis, period, run);
                megabytes.add(listingBytes(raw) / 1e6 * every);
                estimates.add(tally(jar, redis, period, query) + tally(jar, redis, period, ofSite));
            }
            if (!estimates.get(0).equals(estimates.get(1))
                    || estimates.get(0).lines().count() < COMPARED / 2) {
                throw new IllegalStateException("The estimates by " + period + " differ, or are missing: " + estimates);
            }
            System.out.print(
                    Table.row(period, megabytes.get(0), megabytes.get(1), megabytes.get(1) / megabytes.get(0)));
        }
    }

    private static String tally(Path jar, LocalRedis redis, String period, List<String> command) {
        List<String> arguments = new ArrayList<>(List.of("-jar", jar.toString()));
        arguments.addAll(command);
        arguments.addAll(List.of("--redis", redis.url(), "--name", NAME + "-" + period));
        try (Jvm jvm = new Jvm(arguments)) {
            jvm.awaitSuccess();
            return jvm.output().replaceAll("(?m)^tally: .*\n", "");
        }
    }

    /** Without the site's sketches, which do not grow with the listings. */
    private static long listingBytes(Jedis redis) {
        long bytes = 0;
        for (byte[] key : redis.keys("*}:[uv]*".getBytes(UTF_8))) {
            String name = new String(key, ISO_8859_1);
            bytes += name.contains(":\u00ff") ? 0 : redis.memoryUsage(key, 0);
            bytes -= name.contains(":visitors:") ? redis.hstrlen(key, new byte[0]) : 0;
        }
        return bytes;
    }
}
