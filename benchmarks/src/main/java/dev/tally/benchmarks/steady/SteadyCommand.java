package dev.tally.benchmarks.steady;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.BrokerBenchmark;
import dev.tally.benchmarks.harness.Jvm;
import dev.tally.benchmarks.peer.PeerCounter;
import dev.tally.benchmarks.peer.PeerJob;
import dev.tally.benchmarks.peer.TextbookConsumers;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.steady.SteadyResult.Measurement;
import dev.tally.benchmarks.workload.BacklogTopics;
import dev.tally.benchmarks.workload.Checksum;
import dev.tally.benchmarks.workload.Workload;
import dev.tally.benchmarks.workload.WorkloadRecords;
import dev.tally.local.LocalRedis;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.function.LongConsumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.GroupState;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.Jedis;

/** The contenders take turns on one topic. What the textbook has read is the backlog on which Tally's JVMs warm up. */
@Command(name = "steady", description = "Caught-up workers beside textbook consumers. Lists run in every combination.")
public final class SteadyCommand extends BrokerBenchmark {
    private record Shape(Broker broker, String topic, int partitions, int workers, SteadyLoad load) {}

    /** Longer than a flush and a look, so that what came before is not charged to the next window. */
    private static final Duration SETTLE = Duration.ofMillis(500);

    private static final long LOOK_MILLIS = 100;
    private static final ObjectMapper JSON = new ObjectMapper();

    @Option(names = "--rates", split = ",", description = "Events a second, such as 10k.")
    List<Long> rates = List.of(100_000L, 10_000L);

    @Option(names = "--partitions", split = ",")
    List<Integer> partitions = List.of(6, 64, 256);

    @Option(names = "--workers", split = ",")
    List<Integer> workers = List.of(1, 4);

    @Option(names = "--shards", description = "Tally's, in place of its default.")
    @Nullable
    Integer shards;

    @Option(names = "--uniques", description = "Switches visitors on in Tally: true, or events such as [view].")
    @Nullable
    String uniques;

    @Option(names = "--seconds", description = "For which CPU is measured, and then latency.")
    int seconds = 3;

    @Option(names = "--warm-up", paramLabel = "SECONDS", description = "Tally's, at each rate.")
    int warmUpSeconds = 3;

    @Option(
            names = "--idle",
            paramLabel = "SECONDS",
            description = "For which idle workers are measured. 0 skips that.")
    int idleSeconds = 3;

    @Option(names = "--events", description = "These fill the hashes, and are then published over and over.")
    Long events = 500_000L;

    @Option(names = "--heap", description = "Each worker's -Xmx.")
    String heap = "512m";

    private final List<String> idleRows = new ArrayList<>();

    @Override
    public Integer call() throws Exception {
        try (Broker broker = brokerOptions.start()) {
            BacklogTopics topics = broker.topics();
            List<WorkloadRecords.Chunk> chunks = SteadyLoad.generate(events, topics.day());
            System.out.print(SteadyResult.HEADER);
            for (int partitionCount : partitions) {
                for (int workerCount : workers) {
                    String topic = topics.create("steady", partitionCount);
                    try (var producer = topics.producer()) {
                        SteadyLoad load = new SteadyLoad(producer, topic, topics.day(), chunks);
                        load.publishOnePass();
                        Shape shape = new Shape(broker, topic, partitionCount, workerCount, load);
                        measureTally(shape, measureTextbook(shape));
                    }
                }
            }
        }
        if (!idleRows.isEmpty()) {
            System.out.print(
                    "\n" + Table.header("Partitions", "Idle workers", "Redis, % of a core", "Workers, % of a core"));
            idleRows.forEach(System.out::print);
        }
        System.out.println("\nEvery count was right.");
        return 0;
    }

    /** Hashes are tables from the start, as they are by midday. A rewrite of the AOF would fall into one window by chance. */
    private static LocalRedis startRedis() {
        return LocalRedis.start("--hash-max-listpack-entries", "0", "--auto-aof-rewrite-percentage", "0");
    }

    private Map<Long, Measurement> measureTextbook(Shape shape) throws Exception {
        SteadyLoad load = shape.load();
        Map<Long, Measurement> byRate = new HashMap<>();
        try (LocalRedis redis = startRedis()) {
            PeerJob job = new PeerJob(
                    Workload.AVRO,
                    shape.broker().address(),
                    shape.topic(),
                    BacklogTopics.uniqueName("textbook"),
                    redis.port(),
                    shape.workers(),
                    "");
            try (TextbookConsumers consumers = new TextbookConsumers(job, shape.partitions())) {
                Callable<Boolean> caughtUp =
                        () -> consumers.flushedRecords() >= load.sent().total();
                await(caughtUp, SteadyCommand::checkTextbookProgress);
                for (long rate : rates) {
                    load.publish(rate, SETTLE, null);
                    CpuUsage cpu = CpuUsage.during(redis, () -> Double.NaN, () -> load.publish(rate, window(), null));
                    byRate.put(rate, new Measurement(cpu, await(caughtUp, SteadyCommand::checkTextbookProgress)));
                }
            }
            try (Jedis jedis = redis.connect()) {
                PeerCounter.checksum(jedis).mustEqual(load.sent(), "The textbook consumer");
            }
        }
        return byRate;
    }

    private void measureTally(Shape shape, Map<Long, Measurement> textbook) throws Exception {
        SteadyLoad load = shape.load();
        Broker broker = shape.broker();
        String name = BacklogTopics.uniqueName("t");
        List<String> arguments = new ArrayList<>(shards == null ? List.of() : List.of("--shards", shards.toString()));
        if (uniques != null) {
            Path config = Scratch.directory("uniques").resolve("tally.yaml");
            Files.writeString(config, "topics: {" + shape.topic() + ": {uniques: " + uniques + "}}");
            arguments.addAll(List.of("--config", config.toString()));
        }
        try (LocalRedis redis = startRedis();
                Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()));
                TallyWorkers tally = new TallyWorkers(
                        shape.workers(),
                        broker.topics().day(),
                        port -> jvms.tally(heap, broker, redis, name, shape.topic(), port, arguments))) {
            Callable<Boolean> caughtUp =
                    () -> tally.countedEvents() >= load.sent().total();
            await(() -> caughtUp.call() && isBalanced(admin, name, shape), tally::checkProgress);
            for (long rate : rates) {
                publishWithProbes(load, rate, Duration.ofSeconds(warmUpSeconds), tally);
                // Nothing reads in this window, so Redis's CPU is that of the flushes alone.
                CpuUsage cpu = CpuUsage.during(redis, tally::cpuSeconds, () -> load.publish(rate, window(), null));
                Samples millis = publishWithProbes(load, rate, window(), tally);
                Measurement run = new Measurement(cpu, await(caughtUp, tally::checkProgress));
                System.out.print(new SteadyResult(
                                rate,
                                shape.partitions(),
                                shape.workers(),
                                run,
                                Objects.requireNonNull(textbook.get(rate)),
                                millis)
                        .row(window()));
            }
            if (idleSeconds > 0) {
                Thread.sleep(SETTLE.toMillis());
                CpuUsage idle = CpuUsage.during(redis, tally::cpuSeconds, () -> Thread.sleep(1000L * idleSeconds));
                idleRows.add(Table.row(shape.partitions(), shape.workers(), idle.redis(), idle.workers()));
            }
            exportedCounts(redis, name).mustEqual(load.sent(), "Tally");
            tally.stop();
        }
    }

    /** Gives the probes' latencies. The traffic goes on after the last probe, until that has been seen too. */
    private static Samples publishWithProbes(SteadyLoad load, long rate, Duration duration, TallyWorkers tally)
            throws InterruptedException {
        Probes probes = new Probes(tally);
        load.publish(rate, duration, probes);
        var millis = probes.finish();
        load.publish(rate, SETTLE, null);
        return millis.join();
    }

    private Duration window() {
        return Duration.ofSeconds(seconds);
    }

    private static boolean isBalanced(Admin admin, String groupId, Shape shape)
            throws ExecutionException, InterruptedException {
        var group = Objects.requireNonNull(
                admin.describeConsumerGroups(List.of(groupId)).all().get().get(groupId));
        long assigned = group.members().stream()
                .flatMap(member -> member.assignment().topicPartitions().stream())
                .filter(partition -> partition.topic().equals(shape.topic()))
                .count();
        return group.groupState() == GroupState.STABLE
                && group.members().size() == shape.workers()
                && assigned == shape.partitions();
    }

    private Checksum.Value exportedCounts(LocalRedis redis, String name) throws IOException {
        Checksum counts = new Checksum();
        try (Jvm export = jvms.export(redis, name)) {
            export.awaitSuccess();
            for (String line :
                    export.output().lines().filter(text -> text.startsWith("{")).toList()) {
                JsonNode row = JSON.readTree(line);
                int day = (int) LocalDate.parse(row.required("period").asText()).toEpochDay();
                counts.add(
                        row.required("entity").asText(),
                        row.required("event").asText(),
                        day,
                        row.required("count").asLong());
            }
        }
        return counts.value();
    }

    /** Gives how long the wait was. The check gets the time at which it began, and throws to end it. */
    private static Duration await(Callable<Boolean> condition, LongConsumer checkProgress) throws Exception {
        long began = System.nanoTime();
        while (!condition.call()) {
            checkProgress.accept(began);
            Thread.sleep(LOOK_MILLIS);
        }
        return Duration.ofNanos(System.nanoTime() - began);
    }

    private static void checkTextbookProgress(long waitingSinceNanos) {
        if (System.nanoTime() - waitingSinceNanos > TallyWorkers.PATIENCE_NANOS) {
            throw new IllegalStateException("The textbook consumer did not catch up");
        }
    }
}
