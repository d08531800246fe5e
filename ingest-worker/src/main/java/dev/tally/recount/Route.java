package dev.tally.recount;

import dev.tally.archive.Catalog;
import dev.tally.event.Partition;
import dev.tally.ingest.Log;
import dev.tally.ingest.RejectedAt;
import dev.tally.store.Origin;
import dev.tally.store.Position;
import dev.tally.store.ShardState;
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
record Route(Map<Partition, Stretch> stretches, Set<String> laterTopicIds) {

    /** The stretches that end in Kafka. */
    static Route live(Log kafka, Catalog catalog) {
        Map<Partition, Stretch> live = new HashMap<>();
        kafka.bounds().extents().forEach((partition, extent) -> {
            List<Stretch> all = Stretch.leadingUpTo(kafka, extent, catalog, partition);
            live.put(partition, all.get(all.size() - 1));
        });
        return new Route(live, Set.of());
    }

    /** The first stretches that hold records which these shards lack. Without shards, the very first. */
    static Route after(List<ShardState> shards, Log kafka, Catalog catalog) {
        Map<Partition, Log.Extent> extents = kafka.bounds().extents();
        Map<String, String> presentIds = new HashMap<>();
        extents.forEach((partition, extent) -> presentIds.put(partition.topic(), extent.topicId()));
        Route route = new Route(new HashMap<>(), new HashSet<>());
        presentIds.forEach((topic, presentId) -> {
            List<String> ids = new ArrayList<>(catalog.topicIds(topic));
            ids.remove(presentId);
            ids.add(presentId);
            for (int i = reached(shards, topic, ids); i < ids.size() - 1; i++) {
                Map<Partition, Stretch> old = lackedOf(ids.get(i), shards, catalog);
                if (!old.isEmpty()) {
                    route.stretches.putAll(old);
                    route.laterTopicIds.addAll(ids.subList(i + 1, ids.size()));
                    return;
                }
            }
            extents.forEach((partition, extent) -> {
                if (partition.topic().equals(topic)) {
                    long lowest = lowest(shards, partition, presentId);
                    Stretch.leadingUpTo(kafka, extent, catalog, partition).stream()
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
    private static Map<Partition, Stretch> lackedOf(String topicId, List<ShardState> shards, Catalog catalog) {
        Map<Partition, Stretch> all = new HashMap<>();
        Set<Partition> lacking = new HashSet<>();
        for (Catalog.Run run : catalog.runs()) {
            if (run.topicId().equals(topicId) && !lacking.contains(run.partition())) {
                all.put(run.partition(), Stretch.of(run));
                if (run.end() > lowest(shards, run.partition(), topicId)) {
                    lacking.add(run.partition());
                }
            }
        }
        return lacking.isEmpty() ? Map.of() : all;
    }

    private static long lowest(List<ShardState> shards, Partition partition, String topicId) {
        List<Origin> origins =
                shards.stream().map(ShardState::origin).filter(Objects::nonNull).toList();
        Stream<Origin.Entry> standings = shards.stream()
                // A lost shard is made again at the store's start.
                .map(shard -> shard.exists() || origins.isEmpty()
                        ? standings(shard)
                        : origins.get(0).starts())
                .map(all -> all.getOrDefault(partition, new Origin.Entry(topicId, 0)));
        TopicAliases aliases = new TopicAliases(shards);
        return standings
                .mapToLong(standing ->
                        aliases.latest(partition, standing.topicId()).equals(topicId) ? standing.offset() : 0)
                .min()
                .orElse(0);
    }

    private static Map<Partition, Origin.Entry> standings(ShardState shard) {
        Origin origin = Objects.requireNonNullElse(shard.origin(), Origin.UNKNOWN);
        Map<Partition, Origin.Entry> standings = new HashMap<>(origin.starts());
        for (Map.Entry<Partition, Position> held : shard.positions().entrySet()) {
            Position position = held.getValue();
            standings.put(held.getKey(), new Origin.Entry(position.history().topicId(), position.offset()));
        }
        return standings;
    }

    boolean isLive() {
        return stretches.values().stream().allMatch(Stretch::live);
    }

    /** Whether a dead letter's original lies further on than this route leads. */
    boolean endsBefore(RejectedAt place) {
        Stretch stretch = stretches.get(place.partition());
        return laterTopicIds.contains(place.topicId())
                || (stretch != null && stretch.topicId().equals(place.topicId()) && place.offset() >= stretch.end());
    }
}
