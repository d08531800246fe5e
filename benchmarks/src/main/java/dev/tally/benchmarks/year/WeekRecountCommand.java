package dev.tally.benchmarks.year;

import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.BrokerBenchmark;
import dev.tally.benchmarks.harness.Jvm;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.BacklogTopics;
import dev.tally.benchmarks.workload.Checksum;
import dev.tally.benchmarks.workload.Listings;
import dev.tally.local.LocalRedis;
import dev.tally.local.Scratch;
import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "recount", description = "Recounts a week with a robot filter, on a year's store under steady traffic.")
public final class WeekRecountCommand extends BrokerBenchmark {
    private static final int DAYS = 7;
    private static final int PARTITIONS = 6;
    private static final Duration TICK = Duration.ofMillis(50);

    /** No robot visits it, so its count may never fall. */
    private static final String WATCHED = Listings.Ids.NUMERIC.of(Listings.number(1));

    @Option(names = "--events", description = "The week's events, of which a fifth are robots'.")
    Long events = 10_000_000L;

    @Option(names = "--every", description = "The year has one listing in this many.")
    int every = 20;

    @Option(names = "--rate", description = "Events a second during the recount.")
    int rate = 2_000;

    @Option(names = "--heap", description = "Of the worker and of the recount.")
    String heap = "1g";

    private final SplittableRandom random = new SplittableRandom(1);
    private final Checksum humans = new Checksum();

    @Override
    public Integer call() throws IOException {
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        LocalDate since = today.minusDays(DAYS);
        Year year = new Year(Listings.Ids.NUMERIC, Year.REFERENCE_EVENTS_A_DAY, every, since.minusDays(1));
        String name = BacklogTopics.uniqueName("t");
        try (Broker broker = brokerOptions.start();
                LocalRedis redis = LocalRedis.start();
                TallyStore store = new TallyStore(redis, name);
                KafkaProducer<byte[], byte[]> producer = broker.topics().producer()) {
            String topic = broker.topics().create("week", PARTITIONS);
            Runnable drain = () -> {
                try (Jvm tally = jvms.tally(heap, broker, redis, name, topic, List.of("--until-caught-up"))) {
                    awaitExit(tally, () -> {});
                }
            };
            drain.run();
            YearLoader.load(year, store);
            long first = since.atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
            for (long i = 0; i < events; i++) {
                send(
                        producer,
                        topic,
                        first
                                + (long) ((double) i
                                        / events
                                        * Duration.ofDays(DAYS).toMillis()));
            }
            producer.flush();
            double drainSeconds = seconds(drain);

            long[] readsAndCount = new long[2];
            double recountSeconds;
            double heapMb;
            try (Jvm worker = jvms.tally(heap, broker, redis, name, topic, List.of());
                    Jvm recount = jvms.recount(
                            heap,
                            broker,
                            redis,
                            name,
                            List.of(
                                    "--since",
                                    since.toString(),
                                    "--config",
                                    filter(topic).toString()))) {
                recountSeconds = seconds(() -> awaitExit(recount, () -> {
                    for (long i = rate * TICK.toMillis() / 1_000; i > 0; i--) {
                        send(producer, topic, System.currentTimeMillis());
                    }
                    long count = store.checksum(List.of(WATCHED), since, today.plusDays(1))
                            .total();
                    if (count < readsAndCount[1]) {
                        throw recount.failure("let a count fall from " + readsAndCount[1] + " to " + count);
                    }
                    readsAndCount[0]++;
                    readsAndCount[1] = count;
                }));
                heapMb = recount.peakHeapMb();
                System.err.print(recount.output());
                producer.flush();
                worker.stop();
            }
            drain.run();
            store.checksum(since, today.plusDays(1)).mustEqual(humans.value(), "The recounted week");
            YearLoader.check(year, store);

            System.out.print(Table.header(
                    "Events", "Drain, s", "Recount, s", "Share of the drain's rate, %", "Recount's heap, MB", "Reads"));
            System.out.print(Table.row(
                    events,
                    drainSeconds,
                    recountSeconds,
                    100 * drainSeconds / recountSeconds,
                    heapMb,
                    readsAndCount[0]));
        }
        return 0;
    }

    private static Path filter(String topic) throws IOException {
        return Files.writeString(
                Scratch.directory("recount").resolve("humans.yaml"),
                "topics:\n  " + topic
                        + ":\n    entity: entity\n    event: event\n    time: time\n    count: count\n"
                        + "    if: \"record.props.agent != 'robot'\"\n");
    }

    private void send(KafkaProducer<byte[], byte[]> producer, String topic, long millis) {
        String id = Listings.Ids.NUMERIC.of(Listings.number((int) Math.pow(Listings.COUNT, random.nextDouble())));
        String name = Listings.event(random.nextInt(100));
        boolean robot = random.nextInt(5) == 0 && !id.equals(WATCHED);
        if (!robot) {
            humans.add(id, name, (int) (millis / Duration.ofDays(1).toMillis()), 1);
        }
        Event event = Event.of(id, name)
                .withTime(Instant.ofEpochMilli(millis))
                .withProp("agent", robot ? "robot" : "browser");
        // A record that is lost shows in the check of the counts.
        var unused = producer.send(new ProducerRecord<>(topic, null, millis, null, EventAvro.encode(event)));
    }

    private static void awaitExit(Jvm tally, Runnable eachTick) {
        for (long due = System.nanoTime(); tally.isAlive(); due += TICK.toNanos()) {
            LockSupport.parkNanos(due - System.nanoTime());
            eachTick.run();
        }
        tally.awaitSuccess();
    }

    private static double seconds(Runnable work) {
        long began = System.nanoTime();
        work.run();
        return (System.nanoTime() - began) / 1e9;
    }
}
