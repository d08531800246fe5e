package dev.tally.benchmarks.drain;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.JvmOptions;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.peer.Peer;
import dev.tally.benchmarks.peer.PeerCounter;
import dev.tally.benchmarks.peer.PeerJob;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.BacklogTopics;
import dev.tally.benchmarks.workload.BacklogTopics.Backlog;
import dev.tally.benchmarks.workload.SiteRecord;
import dev.tally.benchmarks.workload.Workload;
import dev.tally.benchmarks.workload.WorkloadRecords;
import dev.tally.local.LocalRedis;
import dev.tally.local.Scratch;
import dev.tally.store.migrate.FormatMigration;
import dev.tally.store.shard.Shards;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import redis.clients.jedis.Jedis;

/** Lets one contender drain one backlog into a Redis, and checks what it counted. */
record Drain(Broker broker, JvmOptions jvms, LocalRedis redis, Scenario scenario) {
    /** @param beforeCheck runs between the drain and the reading of its counts */
    DrainResult tally(String name, Runnable beforeCheck) throws Exception {
        Backlog backlog = backlog(Contender.TALLY);
        List<String> arguments = new ArrayList<>(List.of("--until-caught-up"));
        if (scenario.workload().siteSchema()) {
            arguments.addAll(List.of("--config", SiteRecord.configFile(scenario.workload(), backlog.topic())));
        }
        if (scenario.workload().keepsMinutes()) {
            arguments.addAll(List.of("--recent", "48h"));
        }
        Optional<String> feature = scenario.workload().feature();
        if (feature.isPresent()) {
            Path config = Scratch.directory("feature").resolve("tally.yaml");
            Files.writeString(config, "topics: {" + backlog.topic() + ": {" + feature.get() + "}}");
            arguments.addAll(List.of("--config", config.toString()));
        }
        if (scenario.workload() == Workload.ERASED) {
            ErasedIds.publish(broker, name, backlog.topic());
        }
        try (Jedis jedis = redis.connect();
                TallyStore store = new TallyStore(redis, name)) {
            DrainResult.Usage usage = Stopwatch.time(
                    broker,
                    backlog.topic(),
                    jedis,
                    () -> jvms.tally(scenario.heap(), broker, redis, name, backlog.topic(), arguments));
            beforeCheck.run();
            LocalDate day = broker.topics().day();
            LocalDate from =
                    scenario.workload() == Workload.YEAR_STORE ? day : day.minusDays(WorkloadRecords.YEAR_DAYS + 1L);
            store.checksum(from, day.plusDays(1)).mustEqual(backlog.counts(), "Tally");
            // The jar may be of an earlier release.
            FormatMigration.run(Shards.open(store.redis(), store.settings()));
            if (scenario.workload().keepsMinutes()) {
                store.checksumOfMinutes(from, day.plusDays(1)).mustEqual(backlog.counts(), "Tally, by the minute,");
                System.err.println("The packed hours of minutes take " + Table.text(megabytesOfMinutes(jedis)) + " MB");
            }
            if (scenario.workload() == Workload.ERASED) {
                ErasedIds.mustBeRecordedIn(Shards.open(store.redis(), store.settings()));
            }
            new FeatureCheck(store.reader(), day).check(scenario.workload());
            return new DrainResult(scenario, Contender.TALLY, backlog.events(), usage);
        }
    }

    private static double megabytesOfMinutes(Jedis jedis) {
        return jedis.keys("*:minutes:*").stream()
                        .mapToLong(key -> jedis.memoryUsage(key, 0))
                        .sum()
                / 1e6;
    }

    DrainResult peer(Contender contender, int threads) throws Exception {
        Backlog backlog = backlog(contender);
        Path directory = Scratch.directory("peer");
        String job = new ObjectMapper()
                .writeValueAsString(new PeerJob(
                        scenario.workload(),
                        broker.address(),
                        backlog.topic(),
                        BacklogTopics.uniqueName("peer"),
                        redis.port(),
                        threads,
                        directory.toString()));
        try (Jedis jedis = redis.connect()) {
            DrainResult.Usage usage = Stopwatch.time(
                    broker,
                    backlog.topic(),
                    jedis,
                    () -> jvms.peer(scenario.heap(), Peer.class, contender.name(), job));
            if (contender != Contender.POLL) {
                PeerCounter.checksum(jedis).mustEqual(backlog.counts(), contender.label());
            } else if (Long.parseLong(jedis.get(Peer.POLLED_KEY)) != backlog.records()) {
                throw new IllegalStateException("Bare poll() did not read " + backlog.records() + " records");
            }
            return new DrainResult(scenario, contender, backlog.events(), usage);
        } finally {
            Scratch.delete(directory);
        }
    }

    private Backlog backlog(Contender contender) throws Exception {
        long events = Math.min(scenario.events(), contender.eventLimit());
        Backlog backlog = broker.topics().backlog(scenario.workload(), events, scenario.partitions());
        broker.warm(backlog.topic());
        return backlog;
    }
}
