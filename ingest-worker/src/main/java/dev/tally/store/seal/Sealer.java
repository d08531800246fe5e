package dev.tally.store.seal;

import dev.tally.event.Periods;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import dev.tally.support.HeapBudget;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves live counts into packed months, in small batches that change no sum. Safe beside flushes and other sealers. */
public final class Sealer {
    private static final Logger LOG = LoggerFactory.getLogger(Sealer.class);

    /** What a live key costs in memory and in every read, in fields. */
    private static final int KEY_WEIGHT = 32;

    private final Shards shards;
    private final Periods periods;
    private final long maxPackedBytes;
    private final BooleanSupplier stopping;
    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    public Sealer(Shards shards) {
        this(shards, () -> false);
    }

    /** Once {@code stopping} holds, it starts no further batch. */
    public Sealer(Shards shards, BooleanSupplier stopping) {
        this(shards, stopping, HeapBudget.PACKED_MONTH);
    }

    Sealer(Shards shards, BooleanSupplier stopping, long maxPackedBytes) {
        this.shards = shards;
        this.stopping = stopping;
        this.maxPackedBytes = maxPackedBytes;
        periods = shards.layout().periods();
    }

    /** The periods that the shard holds live, ascending. */
    public List<Integer> livePeriods(ShardInventory inventory) {
        return inventory.sizes().keySet().stream()
                .filter(KeyNames::isLive)
                .map(name -> KeyNames.periodOf(periods, name))
                .sorted(Comparator.naturalOrder())
                .toList();
    }

    /** About how many live fields the shard holds in the chosen periods. */
    public long backlog(ShardInventory inventory, IntPredicate chosen) {
        return livePeriods(inventory).stream()
                .filter(chosen::test)
                .mapToLong(period -> KEY_WEIGHT + inventory.sizes().getOrDefault(KeyNames.live(periods, period), 0L))
                .sum();
    }

    /** Seals the chosen periods of a shard and returns how many fields moved. Those that change meanwhile stay live. */
    public long seal(ShardInventory inventory, IntPredicate chosen) {
        Map<YearMonth, List<Integer>> byMonth = new TreeMap<>();
        livePeriods(inventory).stream()
                .filter(chosen::test)
                .forEach(period -> byMonth.computeIfAbsent(periods.month(period), unused -> new ArrayList<>())
                        .add(period));
        long moved = 0;
        for (Map.Entry<YearMonth, List<Integer>> month : byMonth.entrySet()) {
            MonthSealer sealer = new MonthSealer(shards, inventory.shard(), month.getValue(), maxPackedBytes, stopping);
            moved += sealer.seal();
            String key = shards.key(inventory.shard(), KeyNames.sealed(month.getKey()));
            if (sealer.skippedOversized() && reported.add(key)) {
                LOG.warn(
                        "An entity has over {} bytes in {}, so its further counts of that month stay live and take more"
                                + " memory. allowed-events keeps junk event names out",
                        maxPackedBytes,
                        key);
            }
        }
        return moved;
    }
}
