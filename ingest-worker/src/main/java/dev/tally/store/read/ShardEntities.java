package dev.tally.store.read;

import dev.tally.event.Sharding;
import dev.tally.store.format.HashFields;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Entities to read from one shard. With none, a read still checks the shard and gives its coverage. */
public record ShardEntities(int shard, List<String> entities) {
    /** Groups the distinct entities by shard, in at least one group. An id outside every range is unroutable. */
    public static List<ShardEntities> group(Shards shards, List<String> entities, Consumer<String> unroutable) {
        Sharding sharding = shards.layout().sharding();
        Map<Integer, ShardEntities> byShard = new TreeMap<>();
        for (String entity : new LinkedHashSet<>(entities)) {
            int shard = entity.equals(HashFields.TOTAL) ? Sharding.NONE : sharding.shardOf(entity);
            if (shard == Sharding.NONE) {
                unroutable.accept(entity);
            } else {
                byShard.computeIfAbsent(shard, unused -> new ShardEntities(shard, new ArrayList<>()))
                        .entities
                        .add(entity);
            }
        }
        return byShard.isEmpty() ? List.of(new ShardEntities(0, List.of())) : List.copyOf(byShard.values());
    }

    public static List<ShardEntities> inEveryShard(Shards shards, List<String> entities) {
        return shards.all().stream()
                .map(shard -> new ShardEntities(shard, entities))
                .toList();
    }

    ShardEntities skip(int count) {
        return new ShardEntities(shard, entities.subList(count, entities.size()));
    }
}
