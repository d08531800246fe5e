package dev.tally.benchmarks.drain;

import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.BrokerBenchmark;
import dev.tally.benchmarks.harness.RedisGauges;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.BacklogTopics;
import dev.tally.benchmarks.workload.Listings;
import dev.tally.benchmarks.workload.Workload;
import dev.tally.local.LocalRedis;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.resps.Slowlog;

@Command(name = "steps", description = "How long Tally's steps hold Redis during a drain, beside 5,000 HINCRBYs.")
public final class StepsCommand extends BrokerBenchmark {
    private static final int YARDSTICK_INCREMENTS = 5_000;
    private static final int YARDSTICK_ROUNDS = 200;
    private static final int LOGGED_MICROS = 500;
    private static final int LOG_LENGTH = 1_000_000;

    @Option(names = "--workloads", split = ",")
    List<Workload> workloads = List.of(Workload.AVRO);

    @Option(names = "--events")
    Long events = 30_000_000L;

    @Option(names = "--partitions")
    int partitions = 6;

    @Option(names = "--heap")
    String heap = "4g";

    @Override
    public Integer call() throws Exception {
        if (workloads.contains(Workload.YEAR_STORE)) {
            throw new IllegalArgumentException("Only drain runs the workload " + Workload.YEAR_STORE);
        }
        jvms.runTallyAtLowestPriority();
        Samples yardstick = yardstickMillis();
        System.out.print(
                Table.header("Milliseconds", "Samples", "p50", "p90", "p99", "Longest", "Over the yardstick's p50"));
        print("Yardstick: Redis CPU of 5,000 pipelined HINCRBYs", yardstick, yardstick);
        try (Broker broker = brokerOptions.start()) {
            for (Workload workload : workloads) {
                Scenario scenario = new Scenario(workload, events, partitions, heap);
                print("Steps of 0.5 ms or more: " + scenario.label(), stepMillis(broker, scenario), yardstick);
            }
        }
        return 0;
    }

    private Samples stepMillis(Broker broker, Scenario scenario) throws Exception {
        try (LocalRedis redis = startRedis(
                        "--slowlog-log-slower-than", "" + LOGGED_MICROS, "--slowlog-max-len", "" + LOG_LENGTH);
                Jedis jedis = redis.connect()) {
            List<Slowlog> steps = new ArrayList<>();
            new Drain(broker, jvms, redis, scenario)
                    .tally(BacklogTopics.uniqueName("t"), () -> steps.addAll(jedis.slowlogGet(LOG_LENGTH)));
            // Commands inside a script are logged too, and so are the stopwatch's.
            steps.removeIf(step -> !step.getArgs().get(0).matches("(?i)eval.*|fcall.*|exec"));
            return Samples.of(steps, step -> step.getExecutionTime() / 1e3);
        }
    }

    /** A rewrite of the append-only file would take a core, and slow whatever ran beside it. */
    private static LocalRedis startRedis(String... options) {
        List<String> all = new ArrayList<>(List.of("--auto-aof-rewrite-percentage", "0"));
        all.addAll(List.of(options));
        return LocalRedis.start(all.toArray(String[]::new));
    }

    /** CPU time, so that neither the client nor a busy machine makes the yardstick longer. */
    public static Samples yardstickMillis() {
        try (LocalRedis redis = startRedis();
                Jedis jedis = redis.connect()) {
            SplittableRandom random = new SplittableRandom(1);
            double[] millis = new double[YARDSTICK_ROUNDS];
            for (int round = 0; round < millis.length; round++) {
                double before = RedisGauges.read(jedis).cpuSeconds();
                try (Pipeline pipeline = jedis.pipelined()) {
                    random.ints(YARDSTICK_INCREMENTS, 0, Listings.COUNT)
                            .forEach(number -> pipeline.hincrBy("view", Listings.Ids.NUMERIC.of(number), 1));
                }
                millis[round] = (RedisGauges.read(jedis).cpuSeconds() - before) * 1e3;
            }
            return new Samples(millis);
        }
    }

    private static void print(String label, Samples millis, Samples yardstick) {
        System.out.print(Table.row(
                label,
                millis.size(),
                millis.median(),
                millis.percentile(90),
                millis.percentile(99),
                millis.percentile(100),
                millis.countAbove(yardstick.median())));
    }
}
