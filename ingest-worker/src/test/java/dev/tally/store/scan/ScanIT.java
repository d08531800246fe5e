package dev.tally.store.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.event.Series;
import dev.tally.fault.UnavailableException;
import dev.tally.local.LocalRedis;
import dev.tally.redis.Redis;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.redis.ServerInfo;
import dev.tally.store.StoreReader;
import dev.tally.store.TestStore;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.StoreTracker;
import dev.tally.store.shard.ScanThrottle;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

class ScanIT {
    private static final LocalDate DAY = LocalDate.of(2026, 3, 31);
    private static final long ROOMY = 64 << 20;

    @AutoClose
    final TestStore store = new TestStore(null);

    private final Random random = new Random(3);
    private final List<Double> progress = new ArrayList<>();
    private final AtomicInteger steps = new AtomicInteger();

    private Coverage scan(Selection selection, CounterSource.Visitor visitor, long sliceBytes, IntConsumer afterStep) {
        steps.set(0);
        progress.clear();
        ScanThrottle throttle = new ScanThrottle() {
            @Override
            public void advanced(double done) {
                progress.add(done);
            }

            @Override
            public synchronized void afterStep(Duration took) {
                afterStep.accept(steps.incrementAndGet());
            }
        };
        return new EntityScan(
                        new StoreTracker(store.redis, store.shards.settings()).current(), selection, visitor, throttle)
                .run(sliceBytes, coverage -> {});
    }

    /** Fails if an entity comes twice. */
    private Map<String, Long> totals(long sliceBytes, IntConsumer afterStep) {
        Map<String, Long> totals = new HashMap<>();
        scan(
                TestStore.ALL,
                new CounterSource.Visitor() {
                    private String entity;

                    @Override
                    public void beginEntity(String id) {
                        entity = id;
                        assertThat(totals.put(id, 0L)).as(id).isNull();
                    }

                    @Override
                    public void add(Series series, int period, long addend) {
                        totals.merge(entity, addend, Long::sum);
                    }

                    @Override
                    public void endEntity() {}
                },
                sliceBytes,
                afterStep);
        return totals;
    }

    private void fill(int entities, int days) {
        for (int tier = 0; tier < 2; tier++) {
            store.sealAll();
            for (int i = 0; i < 2 * entities; i++) {
                String event = "e" + random.nextInt(3);
                store.add("id" + random.nextInt(entities), event, DAY.minusDays(random.nextInt(days)), i % 9 - 2);
            }
            store.flush();
        }
        store.expected.values().removeIf(sum -> sum.signum() == 0);
    }

    @Test
    void givesTheSameInAnyAmountOfMemory() {
        fill(3_000, 40);

        // Room for everything, for one shard's counts, for its ids alone, and for a part of those.
        for (long bytes : List.of(ROOMY, 600_000L, 280_000L, 30_000L)) {
            assertThat(store.collect(visitor -> scan(TestStore.ALL, visitor, bytes, step -> {})))
                    .isEqualTo(store.expected);
            assertThat(progress).isSorted().last().isEqualTo(1.0);
        }
        assertThat(progress).hasSizeGreaterThan(8);
    }

    @Test
    void sealingAfterAnyStepLosesAndDoublesNothing() {
        Map<String, Long> expected = new HashMap<>();
        for (int moment = 1; moment == 1 || moment <= steps.get(); moment++) {
            // Some are new, some are in both tiers, and their month has no sealed hash yet or has one.
            for (int id = 0; id < 20 * moment; id++) {
                store.add("id" + id, "view", DAY.minusMonths(moment / 2), 1);
                expected.merge("id" + id, 1L, Long::sum);
            }
            store.flush();
            int sealAt = moment;

            assertThat(totals(ROOMY, step -> sealIf(step == sealAt))).isEqualTo(expected);
        }
    }

    private void sealIf(boolean now) {
        if (now) {
            store.sealAll();
        }
    }

    @Test
    void eachEntityIsAsOfOneInstantWhileItsCountsMoveBetweenDaysAndTiers() {
        Map<String, Long> expected = new HashMap<>();
        IntStream.range(0, 2_500).forEach(id -> expected.put("id" + id, 100L));
        expected.forEach((id, count) -> store.add(id, "view", DAY, count));
        store.flush();

        for (int round = 0; round < 12; round++) {
            store.sealAll();
            int sealEvery = round % 2 == 0 ? Integer.MAX_VALUE : round;
            IntConsumer move = step -> {
                for (int i = 0; i < 40; i++) {
                    String id = "id" + random.nextInt(expected.size());
                    store.add(id, "view", DAY.minusDays(random.nextInt(3) * 20L), -7);
                    store.add(id, "call", DAY.minusDays(random.nextInt(3) * 20L), 7);
                }
                store.flush();
                sealIf(step % sealEvery == 0);
            };
            move.accept(1);

            assertThat(totals(round % 3 == 0 ? 230_000 : ROOMY, move)).isEqualTo(expected);
        }
    }

    @Test
    void aSettledStoreIsReadOnceAndNotByEntity() {
        IntStream.range(0, 5_000).forEach(id -> store.add("id" + id, "view", DAY, 1));
        store.flush();
        store.sealAll();
        store.assertExact();
        long before = bytesReceived();

        store.assertExact();

        // Reading by entity would send each id back to Redis, at 12 bytes or more.
        assertThat(bytesReceived() - before).isLessThan(5_000);
    }

    @Test
    void aShardOfSixtyThousandEntitiesIsWalkedOnceInASmallHeap() {
        int entities = 60_000 * store.shards.layout().shards();
        IntStream.range(0, entities).forEach(id -> store.add(new UUID(0, id).toString(), "view", DAY, 1));
        store.flush();
        store.sealAll();
        long sliceOfSmallHeap = (256 << 20) / 32;
        store.raw.configResetStat();

        assertThat(totals(sliceOfSmallHeap, step -> {}))
                .hasSize(entities)
                .allSatisfy((id, sum) -> assertThat(sum).isOne());

        // A page has 1,000 fields. The scan's first try, at two shards together, is cut short and comes on top.
        String calls = store.raw.info("commandstats").replaceFirst("(?s).*cmdstat_hscan:calls=(\\d+).*", "$1");
        assertThat(Integer.parseInt(calls)).isLessThan(entities / 1_000 * 3 / 2);
    }

    private long bytesReceived() {
        return store.redis.primaries().get(0).number("total_net_input_bytes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"+info", "-info"})
    void aWalkBeginsAgainAfterAFailoverSinceEachServerOrdersAHashItsOwnWay(String right) {
        fill(8_000, 1);
        store.sealAll();
        try (LocalRedis replica = store.server.startReplica();
                Redis other = new Redis(new RedisSettings(List.of(RedisUrl.parse(replica.url())), false, null))) {
            ScriptRunner failingOver = new ScriptRunner() {
                private int walked;

                @Override
                public List<Object> run(List<ScriptCall> calls) {
                    Redis server = walked > 0 ? other : store.redis;
                    walked += calls.get(0).script().source().equals("HSCAN") ? 1 : 0;
                    return server.run(calls);
                }

                @Override
                public List<String> deployments() {
                    return other.deployments();
                }

                @Override
                public boolean ranged() {
                    return false;
                }

                @Override
                public List<ServerInfo> primaries() {
                    return other.primaries();
                }
            };
            StoreReader reader = new StoreReader(failingOver, store.shards.settings());
            // Connected first, as only scripts are to be without INFO.
            other.primaries();
            try (Jedis second = replica.connect()) {
                second.aclSetUser("default", right);
                store.raw.aclSetUser("default", right);
            }

            assertThat(store.collect(visitor -> reader.scan(TestStore.ALL, visitor)))
                    .isEqualTo(store.expected);
        }
    }

    @Test
    void aShardThatIsLostDuringTheScanFailsIt() {
        fill(100, 3);

        assertThatThrownBy(() -> totals(ROOMY, step -> {
                    if (step == 2) {
                        store.raw.flushAll();
                    }
                }))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("missing");
    }
}
