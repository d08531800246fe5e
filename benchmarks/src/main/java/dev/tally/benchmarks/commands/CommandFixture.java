package dev.tally.benchmarks.commands;

import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.workload.BacklogTopics;
import dev.tally.benchmarks.workload.Listings;
import dev.tally.local.LocalRedis;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import redis.clients.jedis.Jedis;

/** One input, with the topic, the store and the place that the jobs make of it. */
final class CommandFixture implements AutoCloseable {
    static final int PARTITIONS = 6;
    private static final int REPEATS = 3;
    private static final int LOGGED_STEPS = 1_000_000;

    final GeneratedEvents file;
    final String name = BacklogTopics.uniqueName("store");
    final LocalRedis redis = LocalRedis.start(
            "--enable-debug-command", "local",
            "--auto-aof-rewrite-percentage", "0",
            "--slowlog-max-len", "" + LOGGED_STEPS);
    private final LocalRedis spare = LocalRedis.start();
    private final Path directory = Scratch.directory("commands");
    private final Set<TimedCommand> done = EnumSet.noneOf(TimedCommand.class);
    private final Shell shell;
    private final boolean withLauncher;
    private double longestBackupStepMillis;

    CommandFixture(Broker broker, Release release, long events, boolean withLauncher)
            throws IOException, ExecutionException, InterruptedException {
        this.withLauncher = withLauncher;
        file = GeneratedEvents.write(directory.resolve("events.jsonl"), events, LocalDate.now(ZoneOffset.UTC));
        Map<String, String> variables = new HashMap<>(release.variables());
        variables.putAll(Map.of(
                "TALLY_KAFKA", broker.address(),
                "TALLY_REDIS", redis.url(),
                "TALLY_NAME", name,
                "TALLY_HTTP", "off",
                "TALLY_TOPIC", broker.topics().create("events", PARTITIONS),
                "PLAIN_TOPIC", broker.topics().create("plain", PARTITIONS),
                "PORT", "" + redis.port(),
                "SPARE_REDIS", spare.url(),
                "LISTING", listing(1)));
        shell = new Shell(directory, variables);
    }

    static String listing(int rank) {
        return Listings.Ids.NUMERIC.of(Listings.number(rank));
    }

    /** Runs whatever must come before the job, unless it has run. */
    void prepare(TimedCommand job) throws IOException {
        if (job.after != null && !done.contains(job.after)) {
            runOnce(job.after);
        }
    }

    /** Throws if the job fails, or leaves a store with a wrong count. */
    Timing runOnce(TimedCommand job) throws IOException {
        prepare(job);
        String line = withLauncher ? job.line : job.line.replaceFirst("tally", "java -jar \\$HOME/lib/tally.jar");
        Timing timing = job == TimedCommand.BACKUP ? backUp(line) : shell.time(line);
        switch (job) {
            case RUN -> check(redis, name);
            case RUN_UNIQUES -> check(redis, name + "-uniques");
            case RESTORE -> check(spare, name);
            case REBUILD -> check(spare, name + "-rebuilt");
            default -> {}
        }
        done.add(job);
        return timing;
    }

    Timing time(TimedCommand job) throws IOException {
        return median(job, () -> runOnce(job));
    }

    Timing timeBaseline(TimedCommand job) throws IOException {
        return median(job, () -> shell.time(job.baseline));
    }

    private interface Attempt {
        Timing run() throws IOException;
    }

    private static Timing median(TimedCommand job, Attempt attempt) throws IOException {
        List<Timing> timings = new ArrayList<>();
        while (timings.size() < (job.repeats() ? REPEATS : 1)) {
            timings.add(attempt.run());
        }
        timings.sort(Comparator.comparingDouble(Timing::seconds));
        return timings.get(timings.size() / 2);
    }

    private Timing backUp(String line) throws IOException {
        try (Jedis jedis = redis.connect()) {
            jedis.slowlogReset();
            jedis.configSet("slowlog-log-slower-than", "10");
            Timing timing = shell.time(line);
            jedis.configSet("slowlog-log-slower-than", "-1");
            longestBackupStepMillis = Samples.of(jedis.slowlogGet(LOGGED_STEPS), step -> step.getExecutionTime() / 1e3)
                    .percentile(100);
            return timing;
        }
    }

    double longestBackupStepMillis() {
        return longestBackupStepMillis;
    }

    private void check(LocalRedis server, String storeName) {
        try (TallyStore store = new TallyStore(server, storeName)) {
            store.checksum(file.from(), file.to()).mustEqual(file.counts(), storeName);
        }
    }

    @Override
    public void close() {
        redis.close();
        spare.close();
        Scratch.delete(directory);
    }
}
