package dev.tally.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.ingest.flush.MaintenanceScheduler;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.KeyNames;
import dev.tally.store.maintenance.ParkedIncrements;
import dev.tally.store.shard.ShardInventory;
import java.math.BigInteger;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OverflowIT {
    private static final LocalDate DAY = LocalDate.of(2024, 2, 2);
    private static final long[] EDGES = {
        Long.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, -Long.MAX_VALUE, 1, -1, 1_000_000_000_000L, -999_999_999_999L
    };

    @AutoClose
    final TestStore store = new TestStore(null);

    @Test
    void countersAndTotalsStayExactPast64BitsAndNothingIsMarked() {
        Random random = new Random(1);
        for (int round = 1; round <= 300; round++) {
            long count = random.nextInt(4) == 0 ? random.nextLong() : EDGES[random.nextInt(EDGES.length)];
            store.add("full" + random.nextInt(2), "view", DAY, count);
            // Few neighbours are written one by one, and many in bulk.
            IntStream.range(0, round % 2 == 0 ? 3 : 100).forEach(n -> store.add("n" + n, "view", DAY, 1));
            assertThat(store.flush()).isZero();
            if (round % 70 == 0) {
                store.sealAll();
            }
            assertAllExact();
        }
        store.sealAll();
        assertAllExact();
        assertThat(store.raw.keys("*live*")).isEmpty();
    }

    @Test
    void upkeepCountsWhatAnEarlierReleaseParked() {
        store.add("1", "view", DAY, Long.MAX_VALUE);
        store.add("1", "view", DAY.minusDays(1), Long.MAX_VALUE);
        store.flush();
        store.sealAll();
        store.add("1", "view", DAY, Long.MAX_VALUE);
        store.flush();
        // More than one step takes, of more series than a live hash names, and of a day with no live hash.
        for (int i = 0; i < 400; i++) {
            park("view", DAY, Long.MAX_VALUE);
            park("e " + i % 70, DAY.minusDays(1), -7);
        }

        new MaintenanceScheduler(store.shards, InstantSource.system()).finish();

        assertAllExact();
        assertThat(store.raw.keys("*parked")).isEmpty();
        store.sealAll();
        assertAllExact();
    }

    @Test
    void anIncrementStaysParkedUntilItsCounterIsMended() {
        store.add("1", "view", DAY, 5);
        store.flush();
        String live = key("live:20240202");
        store.raw.hset(live, "entity\tview\n1", "five");
        store.add("1", "view", DAY, 2);
        assertThat(store.flush()).isOne();

        assertThat(settle().advice()).singleElement().asString().contains("\"entity\\tview\\n1\" of " + live);
        store.raw.hset(live, "entity\tview\n1", "5");
        assertThat(settle().settled()).isOne();
        assertAllExact();
    }

    @Test
    void aWorkerWithoutTheRightToSettleStillSeals() {
        store.add("1", "view", DAY.minusDays(1), 1);
        store.add("1", "view", DAY, 1);
        store.flush();
        park("view", DAY, 1);
        store.raw.aclSetUser("default", "-ltrim");

        new MaintenanceScheduler(store.shards, InstantSource.system()).finish();

        assertThat(store.raw.keys("*sealed*")).isNotEmpty();
        store.raw.aclSetUser("default", "+ltrim");
        assertThat(settle().settled()).isEqualTo(2);
        assertAllExact();
    }

    private ParkedIncrements.Outcome settle() {
        return ParkedIncrements.settle(store.shards, ShardInventory.ofAll(store.shards));
    }

    /** As release 0.2.0 does, for the entity 1 and its shard's total. */
    private void park(String event, LocalDate day, long count) {
        String entry = "live:" + KeyNames.number(day) + " " + count + " entity\t" + event + "\n";
        if (store.raw.rpush(key("parked"), entry + "1", entry) == 2) {
            store.raw.hset(key("meta"), "keys", store.raw.hget(key("meta"), "keys") + " parked");
        }
        store.expected.merge("1 " + event + " " + day, BigInteger.valueOf(count), BigInteger::add);
    }

    private String key(String name) {
        return store.shards.key(store.shards.layout().sharding().shardOf("1"), name);
    }

    private void assertAllExact() {
        store.assertExact();
        Map<String, BigInteger> totals = store.collect(visitor -> store.reader.readTotals(TestStore.ALL, visitor));
        assertThat(sum(totals)).isEqualTo(sum(store.expected));
        store.collect(visitor -> {
            Coverage coverage = store.reader.read(List.of("1", "n1", "full0"), TestStore.ALL, visitor);
            assertThat(coverage.parked()).isZero();
            return coverage;
        });
    }

    private static BigInteger sum(Map<String, BigInteger> counts) {
        return counts.values().stream().reduce(BigInteger.ZERO, BigInteger::add);
    }
}
