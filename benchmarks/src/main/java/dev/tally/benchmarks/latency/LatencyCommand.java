package dev.tally.benchmarks.latency;

import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.BrokerBenchmark;
import dev.tally.benchmarks.harness.Jvm;
import dev.tally.benchmarks.harness.RedisGauges;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.BacklogTopics;
import dev.tally.benchmarks.workload.Checksum;
import dev.tally.benchmarks.workload.Workload;
import dev.tally.benchmarks.workload.WorkloadRecords;
import dev.tally.fault.UnavailableException;
import dev.tally.local.LocalRedis;
import dev.tally.store.read.CounterSource.Selection;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.Jedis;

@Command(name = "latency", description = "From publish to readable at a steady rate, then the cost of an idle worker.")
public final class LatencyCommand extends BrokerBenchmark {
    /** CPU seconds used so far, and when. */
    private record Cpu(long nanos, double worker, double redis) {
        static Cpu read(Jvm tally, Jedis redis) {
            return new Cpu(
                    System.nanoTime(),
                    tally.sample().cpuSeconds(),
                    RedisGauges.read(redis).cpuSeconds());
        }

        String percentsSince(Cpu start) {
            double seconds = (nanos - start.nanos) / 1e9;
            return Table.text(100 * (worker - start.worker) / seconds) + " / "
                    + Table.text(100 * (redis - start.redis) / seconds);
        }
    }

    private static final long LOOK_MILLIS = 10;
    private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int SETTLE_SECONDS = 2;

    @Option(names = "--rate", description = "Events a second.")
    Long rate = 100_000L;

    @Option(names = "--seconds", description = "Measured, after the warm-up.")
    int seconds = 30;

    @Option(names = "--warm-up", paramLabel = "SECONDS")
    int warmUpSeconds = 15;

    @Option(names = "--idle", paramLabel = "SECONDS")
    int idleSeconds = 15;

    @Option(names = "--partitions", split = ",", description = "Compare 6,256 for the cost of offsets.")
    List<Integer> partitions = List.of(6);

    @Option(names = "--heap")
    String heap = "512m";

    @Override
    public Integer call() throws Exception {
        try (Broker broker = brokerOptions.start()) {
            System.out.print(Table.header(
                    "Partitions",
                    "Events/s",
                    "Probes",
                    "p50 ms",
                    "p90 ms",
                    "p99 ms",
                    "Longest ms",
                    "Busy: worker / Redis, % of a core",
                    "Idle: worker / Redis, % of a core"));
            for (int count : partitions) {
                String topic = broker.topics().create("steady", count);
                String name = BacklogTopics.uniqueName("t");
                try (LocalRedis redis = LocalRedis.start();
                        Jedis jedis = redis.connect();
                        TallyStore store = new TallyStore(redis, name);
                        Jvm tally = jvms.tally(heap, broker, redis, name, topic, List.of())) {
                    measure(broker.topics(), topic, count, tally, store, jedis);
                    tally.stop();
                }
            }
        }
        return 0;
    }

    private void measure(BacklogTopics topics, String topic, int count, Jvm tally, TallyStore store, Jedis redis)
            throws Exception {
        LocalDate day = topics.day();
        awaitCaughtUp(store, day, tally);
        WorkloadRecords traffic = new WorkloadRecords(Workload.AVRO, topic, rate * (warmUpSeconds + seconds), day);
        Probes probes = new Probes();
        try (var producer = topics.producer()) {
            var load = new FutureTask<>(new SteadyLoad(producer, traffic, rate.intValue(), probes.unseen()));
            Thread publisher = new Thread(load, "publisher");
            publisher.setDaemon(true);
            publisher.start();
            long warm = System.nanoTime() + TimeUnit.SECONDS.toNanos(warmUpSeconds);
            while (System.nanoTime() < warm) {
                look(probes, store, day);
            }
            Cpu busyStart = Cpu.read(tally, redis);
            while (!load.isDone() || !probes.unseen().isEmpty()) {
                checkProgress(tally, warm + TimeUnit.SECONDS.toNanos(seconds));
                look(probes, store, day);
            }
            String busy = Cpu.read(tally, redis).percentsSince(busyStart);
            Checksum.Value sent = load.get();

            TimeUnit.SECONDS.sleep(SETTLE_SECONDS);
            Cpu idleStart = Cpu.read(tally, redis);
            TimeUnit.SECONDS.sleep(idleSeconds);
            String idle = Cpu.read(tally, redis).percentsSince(idleStart);
            store.checksum(day, day).mustEqual(sent, "Tally");

            Samples millis = Samples.of(
                    probes.seen().stream()
                            .filter(seen -> seen.dueNanos() >= warm)
                            .toList(),
                    Probes.Seen::millis);
            System.out.print(Table.row(
                    count,
                    rate,
                    millis.size(),
                    millis.median(),
                    millis.percentile(90),
                    millis.percentile(99),
                    millis.percentile(100),
                    busy,
                    idle));
        }
    }

    private static void look(Probes probes, TallyStore store, LocalDate day) throws InterruptedException {
        Thread.sleep(LOOK_MILLIS);
        probes.look(store.reader(), day);
    }

    private static void awaitCaughtUp(TallyStore store, LocalDate day, Jvm tally) throws InterruptedException {
        long began = System.nanoTime();
        while (!isCaughtUp(store, day)) {
            checkProgress(tally, began);
            Thread.sleep(10 * LOOK_MILLIS);
        }
    }

    private static boolean isCaughtUp(TallyStore store, LocalDate day) {
        try {
            return store.reader()
                            .readTotals(new Selection(null, List.of(), day, day), new Probes())
                            .asOf()
                    != null;
        } catch (UnavailableException notMadeYet) {
            return false;
        }
    }

    private static void checkProgress(Jvm tally, long expectedNanos) {
        if (!tally.isAlive() || System.nanoTime() - expectedNanos > PATIENCE_NANOS) {
            throw tally.failure("did not catch up");
        }
    }
}
