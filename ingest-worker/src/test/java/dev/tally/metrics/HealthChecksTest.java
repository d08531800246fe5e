package dev.tally.metrics;

import static dev.tally.metrics.CheckResult.Level.FAILURE;
import static dev.tally.metrics.CheckResult.Level.OK;
import static dev.tally.metrics.CheckResult.Level.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Partition;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.kafka.KafkaGroup;
import dev.tally.kafka.TopicRetention;
import dev.tally.kafka.rejects.RecentRejects;
import dev.tally.redis.ServerInfo;
import dev.tally.store.generation.RecountProgress;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HealthChecksTest {
    private static final Instant NOW = Instant.parse("2027-01-04T10:00:00Z");
    private static final Partition FIRST = new Partition("events", 0);
    private static final Partition SECOND = new Partition("events", 1);
    private static final long COUNTED = 1_000_000;

    private final Map<String, String> info = new HashMap<>(Map.of(
            "aof_enabled",
            "1",
            "connected_slaves",
            "0",
            "maxmemory_policy",
            "noeviction",
            "maxmemory",
            "0",
            "used_memory",
            "0"));
    private double redisBusy;
    private int workers = 1;
    private long lagRecords;
    private double lagSeconds;
    private TopicRetention retention = new TopicRetention(Duration.ofDays(7), false, false);
    private RecentRejects rejects = new RecentRejects(Map.of(), true, Map.of(), List.of());
    private TallyException rejectsFailure;
    private RecountProgress recount;
    private Instant backedUp = NOW.minusSeconds(600);

    @Test
    void aSoundSetUpPassesEveryCheck() {
        assertThat(overview().findings()).extracting(CheckResult::level).containsOnly(OK);
        assertThat(overview().verdict().message()).isEqualTo("Counts are current");
    }

    @Test
    void aBackupMustBeNewerThanTheRetention() {
        backedUp = NOW.minus(Duration.ofDays(6));
        expect("backup", OK, "6 days old");
        backedUp = NOW.minus(Duration.ofDays(8));
        expect("backup", FAILURE, "past the retention of events");
        backedUp = null;
        expect("backup", WARNING, "no backup");
    }

    @Test
    void lagSaysWhetherAnotherWorkerWouldHelp() {
        lagRecords = 5000;
        lagSeconds = 30;
        expect("lag", WARNING, "30 seconds behind, by 10,000 records", "another worker would help");
        lagSeconds = 600;
        workers = 2;
        expect("lag", FAILURE, "10 minutes", "add partitions");
        redisBusy = 0.9;
        expect("lag", FAILURE, "Redis at r:1 is the bottleneck");
        workers = 0;
        expect("lag", FAILURE, "No worker is running");
    }

    @Test
    void aWorkerIsItsOwnBottleneckOnlyWhileRedisKeepsUp() {
        assertThat(Bottleneck.ofLoad(0.1, List.of(server()))).isEqualTo(Bottleneck.WORKER);
        assertThat(Bottleneck.ofLoad(0.6, List.of(server()))).isEqualTo(Bottleneck.REDIS);
        redisBusy = 0.9;
        assertThat(Bottleneck.ofLoad(0.1, List.of(server()))).isEqualTo(Bottleneck.REDIS);
    }

    @Test
    void aReplicaStandsInForTheAppendOnlyFile() {
        info.put("aof_enabled", "0");
        expect("durability", FAILURE, "appendonly yes");
        info.put("connected_slaves", "1");
        expect("durability", OK, "1 replica");
        info.put("rdb_last_bgsave_status", "err");
        expect("durability", FAILURE, "disk");
    }

    @Test
    void evictionAndMemory() {
        info.put("maxmemory_policy", "allkeys-lru");
        expect("eviction", WARNING, "noeviction");
        info.putAll(Map.of("maxmemory", "1000", "used_memory", "850"));
        expect("eviction", FAILURE, "evicts counters");
        expect("memory", WARNING, "85 %");
        info.putAll(Map.of("maxmemory_policy", "volatile-lru", "used_memory", "950"));
        expect("eviction", OK, "never");
        expect("memory", FAILURE, "95 %");
    }

    @Test
    void retentionThatIsShortOrNearlyUsed() {
        retention = new TopicRetention(Duration.ofHours(6), false, false);
        expect("retention", WARNING, "6 hours");
        lagRecords = 1;
        lagSeconds = 4.5 * 3600;
        expect("retention", FAILURE, "75 %");
    }

    @Test
    void moreWorkersThanPartitions() {
        workers = 3;
        expect("workers", WARNING, "3 workers for 2 partitions");
    }

    @Test
    void rejectsAreJudgedByTheirShareOfRecentRecords() {
        reject(509, 509, 0);
        expect("rejects", FAILURE, "509 records rejected in the last hour, 100 %", "509 malformed");
        reject(100, 500, 1500);
        expect("rejects", WARNING, "5 % of those read");
        reject(100, 500_000, 0);
        expect("rejects", OK, "under 1 %");
        reject(9, 9, 0);
        expect("rejects", OK, "9 records");
    }

    @Test
    void rightsAreBlamedOnlyForARefusal() {
        rejects = null;
        rejectsFailure = new SettingException("refused");
        expect("rejects", WARNING, "allow Read");
        rejectsFailure = new UnavailableException("Cannot reach Kafka");
        expect("rejects", WARNING, "not known just now. Cannot reach Kafka");
    }

    @Test
    void aRecountIsUnderWayUntilItFallsSilent() {
        recount = new RecountProgress("counting", 40, NOW.toEpochMilli());
        expect("recount", OK, "under way: counting, 40 %");
        assertThat(overview().recount()).isEqualTo(recount);
        recount = new RecountProgress("counting", 40, NOW.minusSeconds(60).toEpochMilli());
        expect("recount", WARNING, "was cut");
        assertThat(overview().recount()).isNull();
    }

    private void reject(long count, long readOfFirst, long readOfSecond) {
        rejects = new RecentRejects(
                Map.of("malformed", count),
                true,
                Map.of(FIRST, COUNTED - readOfFirst, SECOND, COUNTED - readOfSecond),
                List.of());
    }

    private void expect(String check, CheckResult.Level level, String... words) {
        assertThat(overview().findings())
                .filteredOn(finding -> finding.check().equals(check))
                .singleElement()
                .satisfies(finding -> {
                    assertThat(finding.message()).contains(words);
                    assertThat(finding.level()).isEqualTo(level);
                });
    }

    private RedisHealth server() {
        return RedisHealth.of(new ServerInfo("r:1", info), redisBusy);
    }

    private Overview overview() {
        Map<Partition, String> owners = workers == 0 ? Map.of() : Map.of(FIRST, "a", SECOND, workers == 1 ? "a" : "b");
        List<Lag> lags = Stream.of(FIRST, SECOND)
                .map(each -> new Lag(
                        each,
                        COUNTED,
                        new TopicLog.OffsetRange("id", 0, COUNTED + lagRecords, 0),
                        lagSeconds,
                        retention))
                .toList();
        GroupState state = new GroupState(
                "s",
                NOW,
                null,
                null,
                new KafkaGroup.Members(workers, owners),
                lags,
                Set.of(),
                Map.of(),
                Set.of(),
                List.of(),
                0,
                null,
                backedUp,
                List.of(server()),
                List.of("events"),
                Map.of("events", retention),
                recount,
                rejects,
                rejectsFailure);
        return new HealthChecks(state, HealthChecks.MAX_LAG, null).overview(null);
    }
}
