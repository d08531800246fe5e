package dev.tally.store;

import dev.tally.event.Series;
import dev.tally.store.StoreReader.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Adds their live counts to entities whose sealed ones a scan holds. A {@link StoreReader} gives it that tier alone. */
final class LiveCollector implements CounterSource.Visitor {
    private final Map<String, ShardCounts> owners = new HashMap<>();
    private final List<Part> parts = new ArrayList<>();
    private String entity = "";

    LiveCollector(List<ShardCounts> shards) {
        for (ShardCounts counts : shards) {
            List<String> live = counts.liveEntities();
            live.forEach(id -> owners.put(id, counts));
            parts.add(new Part(counts.shard, live));
        }
    }

    /** One for each shard, also without entities, so that reading them shows that each is still sound. */
    List<Part> parts() {
        return parts;
    }

    @Override
    public void beginEntity(String id) {
        entity = id;
    }

    @Override
    public void add(Series series, int period, long addend) {
        Objects.requireNonNull(owners.get(entity)).addLiveCount(entity, series, period, addend);
    }

    @Override
    public void endEntity() {}
}
