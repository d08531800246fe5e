package dev.tally.store.seal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.Script;
import dev.tally.store.Intercepted;
import dev.tally.store.StoreReader;
import dev.tally.store.TestStore;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One entity with very many event names. */
class FloodIT {
    private static final LocalDate DAY = LocalDate.of(2026, 3, 30);
    private static final List<String> REAL =
            IntStream.range(0, 50).mapToObj(id -> "id" + id).toList();
    /** The names that a live hash lists, and three pages of others. */
    private static final int PAGED_NAMES = 8_100;

    @AutoClose
    final TestStore store = new TestStore(null);

    private final AtomicInteger calls = new AtomicInteger();

    private void flood(int names, LocalDate day) {
        IntStream.range(0, names).forEach(i -> store.add("id0", "junk" + i, day, 1 + i % 7));
        store.flush();
        REAL.forEach(id -> store.add(id, "view", day, 2));
        store.flush();
    }

    private Intercepted before(Script script, Runnable action) {
        return new Intercepted(store.redis, call -> {
            if (call.script().equals(script)) {
                calls.incrementAndGet();
                action.run();
            }
        });
    }

    private Shards countingSteps() {
        return new Shards(
                before(LuaSource.load("seal/seal-month.lua"), () -> {}),
                store.shards.settings(),
                store.shards.layout());
    }

    private void seal(Sealer sealer) {
        ShardInventory.ofAll(store.shards).forEach(inventory -> sealer.seal(inventory, period -> true));
    }

    private Map<String, BigInteger> read(Runnable beforeEachPage) {
        StoreReader reader = new StoreReader(
                before(LuaSource.load("read/read-rare-series.lua"), beforeEachPage), store.shards.settings());
        return store.collect(visitor -> reader.read(REAL, TestStore.ALL, visitor));
    }

    @Test
    void moreThanTheSealerHoldsAtOnceIsSealedInOnePassOfFewSteps() {
        flood(35_000, DAY);

        seal(new Sealer(countingSteps()));

        assertThat(calls.get()).isLessThan(30);
        assertThat(store.raw.keys("*:live:*")).isEmpty();
        assertThat(store.raw.keys("*:rare:*")).isEmpty();
        store.assertExact();
    }

    @Test
    void aSealerThatIsToldToStopTakesNoFurtherStep() {
        flood(2_000, DAY);

        seal(new Sealer(countingSteps(), () -> calls.get() > 0));

        assertThat(calls).hasValue(1);
        store.assertExact();
    }

    @Test
    void anEntityWhoseMonthIsTooLargeStaysLiveAndHoldsUpNoOther() {
        flood(1_000, DAY);
        store.sealAll();
        flood(0, DAY.plusDays(1));

        seal(new Sealer(store.shards, () -> false, 5_000));

        assertThat(store.raw.keys("*:live:*"))
                .singleElement()
                .satisfies(key -> assertThat(store.raw.hkeys(key))
                        .filteredOn(field -> !field.endsWith("names"))
                        .containsExactlyInAnyOrder("entity\tview\nid0", "entity\tview\n"));
        store.assertExact();
    }

    @Test
    void aLiveFloodIsReadInPages() {
        flood(PAGED_NAMES, DAY);
        flood(PAGED_NAMES, DAY.plusDays(1));

        assertThat(read(() -> {})).isEqualTo(store.expected);
        assertThat(calls).hasValue(4);
    }

    @Test
    void sealingBetweenPagesNeitherLosesNorDoublesACount() {
        flood(2 * PAGED_NAMES, DAY);

        assertThat(read(this::sealOneStep)).isEqualTo(store.expected);
        // Each attempt by pages was overtaken, and the last took none.
        assertThat(calls).hasValue(3);
    }

    private void sealOneStep() {
        AtomicBoolean stepped = new AtomicBoolean();
        Intercepted redis = new Intercepted(
                store.redis, call -> stepped.set(call.script().equals(LuaSource.load("seal/seal-month.lua"))));
        ShardInventory flooded = ShardInventory.ofAll(store.shards)
                .get(store.shards.layout().sharding().shardOf("id0"));
        new Sealer(new Shards(redis, store.shards.settings(), store.shards.layout()), stepped::get)
                .seal(flooded, period -> true);
    }

    @Test
    void aShardThatIsLostBetweenPagesGivesNoPartialAnswer() {
        flood(PAGED_NAMES, DAY);

        assertThatThrownBy(() -> read(store.raw::flushAll)).isInstanceOf(UnavailableException.class);
    }
}
