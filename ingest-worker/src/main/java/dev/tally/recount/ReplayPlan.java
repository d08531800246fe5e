package dev.tally.recount;

import dev.tally.archive.ArchiveCatalog;
import dev.tally.event.Partition;
import dev.tally.ingest.log.RejectedAt;
import dev.tally.ingest.log.TopicLog;
import dev.tally.store.format.Position;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.shard.ShardState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The stretch of each partition that is read next. Only a gap in the archive, or a topic that was made again, gives a
 * partition more than one.
 *
 * @param laterTopicIds those of the topics that replaced the ones read
 */
record ReplayPlan(Map<Partition, ContiguousRange> stretches, Set<String> laterTopicIds) {

    /** The stretches that end in Kafka. */
    static ReplayPlan live(TopicLog kafka, ArchiveCatalog catalog) {
        Map<Partition, ContiguousRange> live = new HashMap<>();
        kafka.bounds().extents().forEach((partition, extent) -> {
            List<ContiguousRange> all = ContiguousRange.leadingUpTo(kafka, extent, catalog, partition);
            live.put(partition, all.get(all.size() - 1));
        });
        return new ReplayPlan(live, Set.of());
    }

    /** The first stretches that hold records which these shards lack. Without shards, the very first. */
    static ReplayPlan after(List<ShardState> shards, TopicLog kafka, ArchiveCatalog catalog) {
        Map<Partition, TopicLog.OffsetRange> extents = kafka.bounds().extents();
        Map<String, String> presentIds = new HashMap<>();
        extents.forEach((partition, extent) -> presentIds.put(partition.topic(), extent.topicId()));
        ReplayPlan route = new ReplayPlan(new HashMap<>(), new HashSet<>());
        presentIds.forEach((topic, presentId) -> {
            List<String> ids = new ArrayList<>(catalog.topicIds(topic));
            ids.remove(presentId);
            ids.add(presentId);
            for (int i = reached(shards, topic, ids); i < ids.size() - 1; i++) {
                Map<Partition, ContiguousRange> old = lackedOf(ids.get(i), shards, catalog);
                if (!old.isEmpty()) {
                    route.stretches.putAll(old);
                    route.laterTopicIds.addAll(ids.subList(i + 1, ids.size()));
                    return;
                }
            }
            extents.forEach((partition, extent) -> {
                if (partition.topic().equals(topic)) {
                    long lowest = lowest(shards, partition, presentId);
                    ContiguousRange.leadingUpTo(kafka, extent, catalog, partition).stream()
                            .filter(stretch -> stretch.end() > lowest)
                            .findFirst()
                            .ifPresent(stretch -> route.stretches.put(partition, stretch));
                }
            });
        });
        return route;
    }

    /** The latest of a topic's ids that any shard stands in, since no shard may be taken back to an earlier one. */
    private static int reached(List<ShardState> shards, String topic, List<String> ids) {
        List<String> held = shards.stream()
                .flatMap(shard -> standings(shard).entrySet().stream())
                .filter(standing -> standing.getKey().topic().equals(topic))
                .map(standing -> standing.getValue().topicId())
                .distinct()
                .toList();
        int latest = held.stream().mapToInt(ids::indexOf).max().orElse(0);
        return latest < 0 ? ids.size() - 1 : latest;
    }

    /** A former topic's partitions, or none if the shards have all that the archive does. */
    private static Map<Partition, ContiguousRange> lackedOf(
            String topicId, List<ShardState> shards, ArchiveCatalog catalog) {
        Map<Partition, ContiguousRange> all = new HashMap<>();
        Set<Partition> lacking = new HashSet<>();
        for (ArchiveCatalog.Run run : catalog.runs()) {
            if (run.topicId().equals(topicId) && !lacking.contains(run.partition())) {
                all.put(run.partition(), ContiguousRange.of(run));
                if (run.end() > lowest(shards, run.partition(), topicId)) {
                    lacking.add(run.partition());
                }
            }
        }
        return lacking.isEmpty() ? Map.of() : all;
    }

    private static long lowest(List<ShardState> shards, Partition partition, String topicId) {
        List<StoreOrigin> origins =
                shards.stream().map(ShardState::origin).filter(Objects::nonNull).toList();
        Stream<StoreOrigin.Entry> standings = shards.stream()
                // A lost shard is made again at the store's start.
                .map(shard -> shard.exists() || origins.isEmpty()
                        ? standings(shard)
                        : origins.get(0).starts())
                .map(all -> all.getOrDefault(partition, new StoreOrigin.Entry(topicId, 0)));
        TopicAliases aliases = new TopicAliases(shards);
        return standings
                .mapToLong(standing ->
                        aliases.latest(partition, standing.topicId()).equals(topicId) ? standing.offset() : 0)
                .min()
                .orElse(0);
    }

    private static Map<Partition, StoreOrigin.Entry> standings(ShardState shard) {
        StoreOrigin origin = Objects.requireNonNullElse(shard.origin(), StoreOrigin.UNKNOWN);
        Map<Partition, StoreOrigin.Entry> standings = new HashMap<>(origin.starts());
        for (Map.Entry<Partition, Position> held : shard.positions().entrySet()) {
            Position position = held.getValue();
            standings.put(
                    held.getKey(), new StoreOrigin.Entry(position.history().topicId(), position.offset()));
        }
        return standings;
    }

    boolean isLive() {
        return stretches.values().stream().allMatch(ContiguousRange::live);
    }

    /** Whether a dead letter's original lies further on than this route leads. */
    boolean endsBefore(RejectedAt place) {
        ContiguousRange stretch = stretches.get(place.partition());
        return laterTopicIds.contains(place.topicId())
                || (stretch != null && stretch.topicId().equals(place.topicId()) && place.offset() >= stretch.end());
    }
}
