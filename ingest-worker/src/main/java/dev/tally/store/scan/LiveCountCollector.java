package dev.tally.store.scan;

import dev.tally.event.Series;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.ShardEntities;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Adds their live counts to entities whose sealed ones a scan holds. */
final class LiveCountCollector implements CounterSource.Visitor {
    private final Map<String, ScannedShard> owners = new HashMap<>();
    private final List<ShardEntities> byShard = new ArrayList<>();
    private String entity = "";

    LiveCountCollector(List<ScannedShard> shards) {
        for (ScannedShard counts : shards) {
            List<String> live = counts.liveEntities();
            live.forEach(id -> owners.put(id, counts));
            byShard.add(new ShardEntities(counts.shard, live));
        }
    }

    /** One for each shard, also without entities, so that reading them shows that each is still intact. */
    List<ShardEntities> byShard() {
        return byShard;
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
