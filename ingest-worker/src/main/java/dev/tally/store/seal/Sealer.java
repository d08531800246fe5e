package dev.tally.store.seal;

import dev.tally.event.Periods;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.YearMonth;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Moves live counts into packed months, in small batches that change no sum. Safe beside flushes and other sealers. */
public final class Sealer {

    /** What a live key costs in memory and in every read, in fields. */
    private static final int KEY_WEIGHT = 32;

    private final Shards shards;
    private final Periods periods;

    private final BooleanSupplier stopping;

    public Sealer(Shards shards) {
        this(shards, () -> false);
    }

    /** Once {@code stopping} holds, it starts no further batch. */
    public Sealer(Shards shards, BooleanSupplier stopping) {

        this.shards = shards;
        this.stopping = stopping;

        periods = shards.layout().periods();
    }

    /** The periods that the shard holds live, ascending. */
    public List<Integer> livePeriods(ShardInventory inventory) {
        return liveNames(inventory, period -> true)
                .map(name -> KeyNames.periodOf(periods, name))
                .distinct()
                .sorted()
                .toList();
    }

    /** Those of breakdowns too. */
    private Stream<String> liveNames(ShardInventory inventory, IntPredicate chosen) {
        return inventory.sizes().keySet().stream()
                .filter(name ->
                        KeyNames.isLive(KeyNames.baseName(name)) && chosen.test(KeyNames.periodOf(periods, name)));
    }

    /** About how many live fields the shard holds in the chosen periods. */
    public long backlog(ShardInventory inventory, IntPredicate chosen) {
        return liveNames(inventory, chosen)
                .mapToLong(name -> KEY_WEIGHT + inventory.sizes().getOrDefault(name, 0L))
                .sum();
    }

    /** Seals the chosen periods of a shard and returns how many fields moved. Those that change meanwhile stay live. */
    public long seal(ShardInventory inventory, IntPredicate chosen) {
        Map<YearMonth, List<String>> byMonth = liveNames(inventory, chosen)
                .sorted()
                .collect(Collectors.groupingBy(KeyNames::monthOf, TreeMap::new, Collectors.toList()));
        long moved = 0;
        for (List<String> names : byMonth.values()) {
            // Apart, so that an entity's own counts never wait for its breakdowns.
            for (List<String> some : names.stream()
                    .collect(Collectors.groupingBy(KeyNames::isOfBreakdowns, TreeMap::new, Collectors.toList()))
                    .values()) {
                moved += new MonthSealer(shards, inventory.shard(), some, stopping).seal();
            }
        }
        return moved;
    }
}
