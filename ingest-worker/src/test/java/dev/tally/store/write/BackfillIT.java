package dev.tally.store.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.redis.ScriptCall;
import dev.tally.store.Intercepted;
import dev.tally.store.TestStore;
import dev.tally.store.format.KeyNames;
import dev.tally.store.maintenance.ShardRepairs;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BackfillIT {
    private static final LocalDate DAY = LocalDate.of(2026, 6, 15);

    @AutoClose
    final TestStore store = new TestStore(null);

    @Test
    void oldSumsGoStraightToTheSealedMonthsWithTheirTotals() {
        Random random = new Random(1);
        for (int flush = 0; flush < 5; flush++) {
            for (int i = 0; i < 3_000; i++) {
                long count = i % 100 == 0 ? random.nextLong() : random.nextInt(3) - 1;
                store.add(
                        "é" + random.nextInt(900), "e" + random.nextInt(300), DAY.minusDays(random.nextInt(90)), count);
            }
            store.backfill(store.shards);
        }

        assertThat(store.raw.keys("*:live:*")).isEmpty();
        store.assertExact();
        Map<String, BigInteger> totals = new TreeMap<>();
        store.expected.forEach(
                (counter, sum) -> totals.merge(counter.substring(counter.indexOf(' ')), sum, BigInteger::add));
        totals.values().removeIf(sum -> sum.signum() == 0);
        assertThat(store.collect(visitor -> store.reader.readTotals(TestStore.ALL, visitor)))
                .isEqualTo(totals);
    }

    @Test
    void aMonthThatSumsToNothingLeavesNoField() {
        store.add("1", "view", DAY, 5);
        store.backfill(store.shards);
        store.add("1", "view", DAY, -5);
        store.backfill(store.shards);

        assertThat(store.raw.keys("*:sealed:*"))
                .singleElement()
                .satisfies(key -> assertThat(store.raw.hlen(key)).isOne());
        store.assertExact();
    }

    @Test
    void aMonthThatIsSealedAfterItWasReadIsNotOverwritten() {
        store.add("1", "view", DAY, 5);
        store.flush();
        store.add("1", "view", DAY.minusDays(1), 7);

        assertThat(store.backfill(afterTheFetch(store::sealAll))).isZero();

        assertThat(store.raw.keys("*:live:20260614")).hasSize(1);
        store.assertExact();
    }

    @Test
    void aMonthThatWasLostWhileItWasReadIsNotOverwrittenOnceItIsBack() {
        store.add("1", "view", DAY, 5);
        store.backfill(store.shards);
        String month = store.raw.keys("*:sealed:*").iterator().next();
        Lease lease = store.claimForBackfill(afterTheFetch(() -> store.raw.rename("away", month)));
        store.raw.rename(month, "away");
        store.add("1", "view", DAY, 7);

        store.backfill(lease);

        store.assertExact();
    }

    @Test
    void aMonthWhoseLossWasAcceptedIsNotOverwrittenOnceAFailoverBringsItBack() {
        store.add("1", "view", DAY, 5);
        store.backfill(store.shards);
        String month = store.raw.keys("*:sealed:*").iterator().next();
        String meta = month.replaceFirst("sealed:.*", "meta");
        Lease lease = store.claimForBackfill(afterTheFetch(() -> {
            store.raw.rename("away", month);
            store.raw.rename("replica", meta);
        }));
        store.raw.copy(meta, "replica", false);
        store.raw.rename(month, "away");
        ShardInventory.ofAll(store.shards).forEach(inventory -> ShardRepairs.acceptLostKeys(store.shards, inventory));
        store.add("1", "view", DAY, 7);

        store.backfill(lease);

        store.assertExact();
    }

    @Test
    void oneRecordMayBringAShardMoreEntitiesThanLuaCanUnpack() {
        for (int flush = 0; flush < 2; flush++) {
            for (int entity = 0; entity < 17_000; entity++) {
                store.add(String.valueOf(entity), "view", DAY, 1 + entity % 7);
            }
            store.backfill(store.shards);
        }

        assertThat(store.raw.keys("*:live:*")).isEmpty();
        store.assertExact();
    }

    @Test
    void sumsForVeryLargeMonthsGoByTheLiveTier() {
        Random random = new Random(2);
        for (int event = 0; event < 250; event++) {
            for (int day = 1; day <= 30; day++) {
                store.add("1", "e" + event, DAY.withDayOfMonth(day), random.nextLong(1L << 60));
            }
        }
        store.backfill(store.shards);
        assertThat(store.raw.keys("*:live:*")).isEmpty();

        store.add("1", "e0", DAY, 1);
        AtomicInteger runsOfSteps = new AtomicInteger();
        assertThat(store.backfill(intercepted(call -> runsOfSteps.addAndGet(isFlushOfEntityOne(call) ? 1 : 0))))
                .isZero();
        assertThat(runsOfSteps).hasValue(1);

        assertThat(store.raw.keys("*:live:*")).hasSize(1);
        store.assertExact();
    }

    /** Meddles between the reading of the months and the first step. */
    private Shards afterTheFetch(Runnable meddling) {
        AtomicBoolean done = new AtomicBoolean();
        return intercepted(call -> {
            if (isFlushOfEntityOne(call) && !done.getAndSet(true)) {
                meddling.run();
            }
        });
    }

    private boolean isFlushOfEntityOne(ScriptCall call) {
        int shard = store.shards.layout().sharding().shardOf("1");
        return call.script().equals(ShardFlush.SCRIPT) && call.keys().contains(store.shards.key(shard, KeyNames.META));
    }

    private Shards intercepted(Consumer<ScriptCall> action) {
        return new Shards(new Intercepted(store.redis, action), store.shards.settings(), store.shards.layout());
    }
}
