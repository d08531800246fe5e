package dev.tally.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.TallyException;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.KeyNames;
import dev.tally.store.read.CounterSource.Selection;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One shard is read by a cached plan, in a transaction where Redis allows it. */
class SingleEntityReadIT {
    private static final LocalDate DAY = LocalDate.of(2024, 1, 30);
    private static final Selection FEBRUARY =
            new Selection(null, List.of(), LocalDate.of(2024, 2, 1), LocalDate.of(2024, 2, 29));

    @AutoClose
    private final TestStore store = new TestStore(null);

    private Map<String, BigInteger> read(Selection selection, String... entities) {
        return store.collect(visitor -> store.reader.read(List.of(entities), selection, visitor));
    }

    private Coverage coverage(String... entities) {
        AtomicReference<Coverage> coverage = new AtomicReference<>();
        store.collect(visitor ->
                coverage.updateAndGet(unused -> store.reader.read(List.of(entities), TestStore.ALL, visitor)));
        return coverage.get();
    }

    private void assertExact() {
        Map<String, BigInteger> expected = new TreeMap<>(store.expected);
        expected.values().removeIf(sum -> sum.signum() == 0);
        assertThat(read(TestStore.ALL, "a")).isEqualTo(expected);
        expected.keySet().removeIf(counter -> !counter.contains(" 2024-02-"));
        assertThat(read(FEBRUARY, "a")).isEqualTo(expected);
        assertThat(coverage("a")).isEqualTo(coverage("a", "a"));
    }

    private void countInBothTiers() {
        store.add("a", "view", DAY, 1);
        store.add("a", "view", DAY.plusDays(2), 2);
        store.flush();
        store.sealAll();
        store.add("a", "view", DAY.plusDays(3), 3);
        store.flush();
        assertExact();
    }

    private String key(String name) {
        return store.shards.key(store.shards.layout().sharding().shardOf("a"), name);
    }

    @Test
    void followsNewDaysAndSeriesAndSealingWithoutTheScript() {
        Random random = new Random(1);
        for (int round = 0; round < 100; round++) {
            store.add("a", "e" + random.nextInt(8), DAY.plusDays(random.nextInt(4) * 11L), random.nextInt(20) - 5);
            store.flush();
            if (random.nextInt(10) == 0) {
                store.sealAll();
            }
            assertExact();
        }
        store.add("a", "new", DAY.plusYears(1), 1);
        store.flush();

        store.raw.configResetStat();
        assertThat(read(TestStore.ALL, "a")).containsEntry("a new 2025-01-30", BigInteger.ONE);
        assertThat(store.raw.info("commandstats")).contains("cmdstat_exec").doesNotContain("cmdstat_eval");
    }

    @Test
    void seesRareSeriesParkedIncrementsAndWhatIsIncomplete() {
        countInBothTiers();
        store.raw.hset(key(KeyNames.META), Map.of("floor", "202301", "holes", "- 1000 a cause\n"));
        assertExact();
        assertThat(coverage("a").holes()).hasSize(1);

        for (int event = 0; event < 70; event++) {
            store.add("a", "e" + event, DAY.plusDays(3), 1);
        }
        store.flush();
        assertExact();

        store.sealAll();
        store.add("a", "view", DAY, 1);
        store.flush();
        store.raw.hset(
                key(KeyNames.live(store.shards.layout().periods(), (int) DAY.toEpochDay())), "entity\tview\n", "?");
        store.add("a", "view", DAY, 1);
        store.flush();
        assertThat(coverage("a").parked()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"meta", "fresh", "sealed:202401", "sealed:202402", "live:20240202"})
    void aLostOrForeignKeyIsNeverReadAsZero(String name) {
        countInBothTiers();

        store.raw.del(key(name));
        assertThatThrownBy(() -> read(FEBRUARY, "a")).hasMessageMatching(".* is (missing|damaged).*");
        store.raw.set(key(name), "text");
        if (!name.equals("sealed:202401")) {
            assertThatThrownBy(() -> read(FEBRUARY, "a")).isInstanceOf(TallyException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-multi", "-exec", "-@transaction"})
    void aUserWithoutTransactionsReadsByTheScript(String rule) {
        store.raw.aclSetUser("default", rule);

        countInBothTiers();

        store.raw.configResetStat();
        assertExact();
        assertThat(store.raw.info("commandstats")).doesNotContain("cmdstat_multi");
    }
}
