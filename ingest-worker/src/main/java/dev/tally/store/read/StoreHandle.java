package dev.tally.store.read;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.Shards;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a reader remembers of a store between reads. It forgets it all if the store is replaced. Thread-safe. */
public final class StoreHandle {
    private final ScriptRunner redis;
    private final StoreSettings settings;
    private final Map<Integer, ReadPlan> plans = new ConcurrentHashMap<>();
    private volatile @Nullable Shards shards;
    private volatile @Nullable RecordedMappings mappings;

    public StoreHandle(ScriptRunner redis, StoreSettings settings) {
        this.redis = redis;
        this.settings = settings;
    }

    public Shards shards() {
        Shards known = shards;
        if (known == null) {
            known = Shards.open(redis, settings);
            shards = known;
        }
        return known;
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
            shards = null;
            mappings = null;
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
