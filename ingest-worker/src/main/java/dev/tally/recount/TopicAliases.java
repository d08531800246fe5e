package dev.tally.recount;

import dev.tally.event.Partition;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.shard.ShardState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The topic ids that a store knows to share their offsets, as after a broker's upgrade or a failover to a mirror. */
final class TopicAliases {
    /** For each partition, the history that names the most ids. */
    private final Map<Partition, MappingHistory> longest = new HashMap<>();

    TopicAliases(List<ShardState> shards) {
        shards.forEach(shard -> shard.positions()
                .forEach((partition, position) -> longest.merge(
                        partition,
                        position.history(),
                        (a, b) -> a.topicIds().size() >= b.topicIds().size() ? a : b)));
    }

    String latest(Partition partition, String topicId) {
        MappingHistory history = longest.get(partition);
        return history != null && history.topicIds().contains(topicId) ? history.topicId() : topicId;
    }
}
