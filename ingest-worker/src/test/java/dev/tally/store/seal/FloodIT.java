package dev.tally.store.seal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.Intercepted;
import dev.tally.store.StoreReader;
import dev.tally.store.TestStore;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One entity with very many event names, or very many values of a breakdown. */
class FloodIT {
    private static final LocalDate DAY = LocalDate.of(2026, 3, 30);
    private static final List<String> IDS =
            IntStream.range(0, 50).mapToObj(id -> "id" + id).toList();
    private static final Selection ALL = TestStore.ALL.withBreakdowns(Map.of("page", Set.of()));
    private static final Script SEAL = LuaSource.load("seal/seal-month.lua");

    @AutoClose
    final TestStore store = new TestStore(null);

    private final AtomicInteger calls = new AtomicInteger();

    private void flood(boolean ofValues, int size, LocalDate day) {
        for (int i = 0; i < size; i++) {
            if (ofValues) {
                store.addValue("id0", "view", "page", "junk" + i, day, 1 + i % 7);
            } else {
                store.add("id0", "junk" + i, day, 1 + i % 7);
            }
        }
        store.flush();
        IDS.forEach(id -> store.add(id, "view", day, 2));
        store.flush();
    }

    private Shards watching(Consumer<ScriptCall> watcher) {
        return new Shards(new Intercepted(store.redis, watcher), store.shards.settings(), store.shards.layout());
    }

    private void seal(Sealer sealer) {
        ShardInventory.ofAll(store.shards).forEach(inventory -> sealer.seal(inventory, period -> true));
    }

    private Map<String, BigInteger> read(List<String> ids, Selection selection, Consumer<ScriptCall> beforeEachCall) {
        StoreReader reader = new StoreReader(new Intercepted(store.redis, beforeEachCall), store.shards.settings());
        return store.collect(visitor -> reader.read(ids, selection, visitor));
    }

    private void assertExact() {
        store.expected.values().removeIf(sum -> sum.signum() == 0);
        assertThat(store.collect(visitor -> store.reader.scan(ALL, visitor))).isEqualTo(store.expected);
    }

    private int longestStoredValue() {
        return store.raw.keys("*[ed]*:2026*").stream()
                .filter(key -> !key.contains("leaders"))
                .flatMap(key -> store.raw.hvals(Resp.utf8(key)).stream())
                .mapToInt(value -> value.length)
                .max()
                .orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFloodIsKeptAndSealedInSmallParts(boolean ofValues) {
        flood(ofValues, 60_000, DAY);
        assertThat(longestStoredValue()).isLessThan(3_000);
        assertExact();

        AtomicInteger largestStep = new AtomicInteger();
        seal(new Sealer(watching(call -> largestStep.accumulateAndGet(
                call.arguments().get().stream().mapToInt(bytes -> bytes.length).sum(), Math::max))));

        assertThat(largestStep.get()).isLessThan(1 << 20);
        assertThat(longestStoredValue()).isLessThan(100_000);
        assertThat(store.raw.keys("*live:*")).isEmpty();
        assertExact();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneNameOrValueIsReadFromOnePageAndNeighboursFromNone(boolean ofValues) {
        flood(ofValues, 20_000, DAY);
        store.sealAll();
        flood(ofValues, 3_000, DAY);
        Selection one = ofValues
                ? TestStore.ALL.withBreakdowns(Map.of("page", Set.of("junk2999")))
                : new Selection(null, List.of("junk2999"), DAY, DAY);
        Consumer<ScriptCall> countPages = call -> calls.addAndGet(
                call.keys().get(0).contains("-pages:") ? call.arguments().get().size() : 0);

        assertThat(read(IDS.subList(1, 50), ALL, countPages)).hasSize(49);
        assertThat(calls).hasValue(0);
        assertThat(read(List.of("id0"), one, countPages))
                .containsEntry((ofValues ? "id0 view page=" : "id0 ") + "junk2999 " + DAY, BigInteger.valueOf(8))
                .hasSize(ofValues ? 3 : 1);
        assertThat(calls).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void newCountersOfAFloodTakeTheUsualPathOfAFlush(boolean ofValues) {
        flood(ofValues, 100, DAY);
        store.raw.configResetStat();

        flood(ofValues, 1_000, DAY);

        assertThat(store.raw.info("commandstats")).doesNotContain("cmdstat_type");
        assertExact();
    }

    @Test
    void randomCountsStayExactAsPagesSplitAndCountersCancel() {
        Random random = new Random(4);
        List<String> ids = List.of("id0", "id0\n1", "größe\t=");
        for (int round = 1; round <= 12; round++) {
            for (int i = 0; i < 2_500; i++) {
                String id = ids.get(random.nextInt(ids.size()));
                LocalDate day = DAY.plusDays(random.nextInt(3));
                String event = random.nextInt(4) == 0 ? "e" + random.nextInt(400) : "view";
                store.addValue(id, event, "page", "é=" + random.nextInt(150 * round), day, random.nextInt(4) - 1);
                store.add(
                        id,
                        "a rather long name that fills a month quickly " + random.nextInt(2_000),
                        day,
                        random.nextInt(4) - 1);
            }
            if (round % 4 == 0) {
                store.backfill(store.shards);
            } else {
                store.flush();
            }
            if (random.nextBoolean()) {
                store.sealAll();
            }
            assertExact();
        }
    }

    @Test
    void aSealerThatIsToldToStopTakesNoFurtherStep() {
        flood(false, 2_000, DAY);

        seal(new Sealer(watching(call -> calls.addAndGet(call.script().equals(SEAL) ? 1 : 0)), () -> calls.get() > 0));

        assertThat(calls).hasValue(1);
        assertExact();
        flood(false, 2_000, DAY);
        assertExact();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void sealingBetweenTheStepsOfAReadNeitherLosesNorDoublesACount(boolean ofValues) {
        flood(ofValues, 9_000, DAY);
        for (int step = 0; step < 5 && store.raw.keys("*-pages:*").isEmpty(); step++) {
            sealOneStep();
        }
        assertThat(store.raw.keys("*live:*")).isNotEmpty();

        assertThat(read(IDS, ALL, call -> {
                    if (calls.incrementAndGet() % 3 == 0) {
                        sealOneStep();
                    }
                }))
                .isEqualTo(store.expected);
        assertThat(store.raw.keys("*-pages:*")).isNotEmpty();
    }

    private void sealOneStep() {
        AtomicBoolean stepped = new AtomicBoolean();
        ShardInventory flooded = ShardInventory.ofAll(store.shards)
                .get(store.shards.layout().sharding().shardOf("id0"));
        new Sealer(watching(call -> stepped.set(call.script().equals(SEAL))), stepped::get)
                .seal(flooded, period -> true);
    }

    @Test
    void aShardThatIsLostBetweenTheStepsOfAReadGivesNoPartialAnswer() {
        flood(true, 5_000, DAY);
        store.sealAll();

        assertThatThrownBy(() -> read(IDS, ALL, call -> {
                    if (call.keys().get(0).contains("-pages:")) {
                        store.raw.flushAll();
                    }
                }))
                .isInstanceOf(UnavailableException.class);
    }

    @Test
    void aMonthThatWasFloodedBeforeThereWerePagesIsReadWholeAndNeverRewritten() {
        store.add("id0", "view", DAY, 1);
        store.flush();
        store.sealAll();
        byte[] key = Resp.utf8(store.raw.keys("*:sealed:*").iterator().next());
        PackedMonth month = new PackedMonth();
        for (int i = 0; i < 6_000; i++) {
            String event = "x".repeat(200) + i;
            month.add("entity\t" + event, DAY.getDayOfMonth() - 1, 1);
            store.expected.put("id0 " + event + " " + DAY, BigInteger.ONE);
        }
        SeriesNames names = new SeriesNames(Resp.text(store.raw.hget(key, HashFields.seriesNames())));
        byte[] flooded = month.packWith(store.raw.hget(key, Resp.utf8("id0")), names);
        store.raw.hset(key, Map.of(Resp.utf8("id0"), flooded, HashFields.seriesNames(), Resp.utf8(names.text())));

        flood(false, 10, DAY);
        store.sealAll();

        assertThat(store.raw.keys("*live:*")).isEmpty();
        assertThat(store.raw.hget(key, Resp.utf8("id0"))).isEqualTo(flooded);
        assertExact();
    }
}
