package dev.tally.store.read;

import dev.tally.fault.UnavailableException;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.Shards;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a reader remembers of one generation of a store between reads. Thread-safe. */
public final class StoreHandle {
    private final Shards shards;
    private final StoreSettings settings;
    private final Map<Integer, ReadPlan> plans = new ConcurrentHashMap<>();
    private volatile @Nullable RecordedMappings mappings;
    private volatile boolean replaced;

    StoreHandle(Shards shards) {
        this.shards = shards;
        settings = shards.settings();
    }

    public Shards shards() {
        return shards;
    }

    /** Whether a read has found another layout in these shards' place. */
    boolean isReplaced() {
        return replaced;
    }

    public RecordedMappings mappings(Predicate<RecordedMappings> suffices) {
        RecordedMappings known = mappings;
        if (known == null || !suffices.test(known)) {
            // Any shard will do: nothing is counted under a mapping until every shard has recorded it.
            known = RecordedMappings.of(ReadStateScript.read(this, 0), settings.name());
            mappings = known;
        }
        return known;
    }

    public MinuteWindow minutes() {
        return ReadStateScript.read(this, 0).inventory().minutes();
    }

    ReadPlan plan(int shard) {
        return plans.getOrDefault(shard, ReadPlan.EMPTY);
    }

    void cache(int shard, ReadPlan plan) {
        plans.put(shard, plan.isWorthCaching() ? plan : ReadPlan.EMPTY);
    }

    /** Throws unless the layout that was read from the shard is the expected one. */
    void checkLayout(Shards expected, int shard, String layout) {
        if (layout.isEmpty()) {
            expected.checkNotElsewhere(List.of(shard));
            throw unavailable(shard, "missing: a running worker recounts it, or says why it cannot");
        } else if (!expected.matches(layout)) {
            replaced = true;
            throw unavailable(shard, "replaced: ask again");
        }
    }

    /** For a shard that lacks a key which it lists. */
    UnavailableException damaged(int shard) {
        return unavailable(shard, "damaged: a running worker recounts it, or says why it cannot");
    }

    UnavailableException unavailable(int shard, String state) {
        return new UnavailableException("Shard " + shard + " of the store " + settings.name() + " is " + state);
    }
}
