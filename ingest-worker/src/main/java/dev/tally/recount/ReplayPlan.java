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
 * The range of each partition that is read next. Only a gap in the archive, or a topic that was made again, gives a
 * partition more than one.
 *
 * @param laterTopicIds those of the topics that replaced the ones read
 */
record ReplayPlan(Map<Partition, ContiguousRange> ranges, Set<String> laterTopicIds) {

    /** The ranges that end in Kafka. */
    static ReplayPlan live(TopicLog kafka, ArchiveCatalog catalog) {
        Map<Partition, ContiguousRange> live = new HashMap<>();
        kafka.bounds().extents().forEach((partition, extent) -> {
            List<ContiguousRange> all = ContiguousRange.leadingUpTo(kafka, extent, catalog, partition);
            live.put(partition, all.get(all.size() - 1));
        });
        return new ReplayPlan(live, Set.of());
    }

    /** The first ranges that hold records which these shards lack. Without shards, the very first. */
    static ReplayPlan after(List<ShardState> shards, TopicLog kafka, ArchiveCatalog catalog) {
        Map<Partition, TopicLog.OffsetRange> extents = kafka.bounds().extents();
        Map<String, String> presentIds = new HashMap<>();
        extents.forEach((partition, extent) -> presentIds.put(partition.topic(), extent.topicId()));
        ReplayPlan plan = new ReplayPlan(new HashMap<>(), new HashSet<>());
        presentIds.forEach((topic, presentId) -> {
            List<String> ids = new ArrayList<>(catalog.topicIds(topic));
            ids.remove(presentId);
            ids.add(presentId);
            for (int i = reached(shards, topic, ids); i < ids.size() - 1; i++) {
                Map<Partition, ContiguousRange> old = missingRanges(ids.get(i), shards, catalog);
                if (!old.isEmpty()) {
                    plan.ranges.putAll(old);
                    plan.laterTopicIds.addAll(ids.subList(i + 1, ids.size()));
                    return;
                }
            }
            extents.forEach((partition, extent) -> {
                if (partition.topic().equals(topic)) {
                    long lowest = lowest(shards, partition, presentId);
                    ContiguousRange.leadingUpTo(kafka, extent, catalog, partition).stream()
                            .filter(range -> range.end() > lowest)
                            .findFirst()
                            .ifPresent(range -> plan.ranges.put(partition, range));
                }
            });
        });
        return plan;
    }

    /** The latest of a topic's ids that any shard stands in, since no shard may be taken back to an earlier one. */
    private static int reached(List<ShardState> shards, String topic, List<String> ids) {
        List<String> stored = shards.stream()
                .flatMap(shard -> positions(shard).entrySet().stream())
                .filter(position -> position.getKey().topic().equals(topic))
                .map(position -> position.getValue().topicId())
                .distinct()
                .toList();
        int latest = stored.stream().mapToInt(ids::indexOf).max().orElse(0);
        return latest < 0 ? ids.size() - 1 : latest;
    }

    /** A former topic's partitions, or none if the shards have all that the archive does. */
    private static Map<Partition, ContiguousRange> missingRanges(
            String topicId, List<ShardState> shards, ArchiveCatalog catalog) {
        Map<Partition, ContiguousRange> all = new HashMap<>();
        Set<Partition> behind = new HashSet<>();
        for (ArchiveCatalog.Run run : catalog.runs()) {
            if (run.topicId().equals(topicId) && !behind.contains(run.partition())) {
                all.put(run.partition(), ContiguousRange.of(run));
                if (run.end() > lowest(shards, run.partition(), topicId)) {
                    behind.add(run.partition());
                }
            }
        }
        return behind.isEmpty() ? Map.of() : all;
    }

    private static long lowest(List<ShardState> shards, Partition partition, String topicId) {
        List<StoreOrigin> origins =
                shards.stream().map(ShardState::origin).filter(Objects::nonNull).toList();
        Stream<StoreOrigin.Entry> positions = shards.stream()
                // A lost shard is made again at the store's start.
                .map(shard -> shard.exists() || origins.isEmpty()
                        ? positions(shard)
                        : origins.get(0).starts())
                .map(all -> all.getOrDefault(partition, new StoreOrigin.Entry(topicId, 0)));
        TopicAliases aliases = new TopicAliases(shards);
        return positions
                .mapToLong(position ->
                        aliases.latest(partition, position.topicId()).equals(topicId) ? position.offset() : 0)
                .min()
                .orElse(0);
    }

    private static Map<Partition, StoreOrigin.Entry> positions(ShardState shard) {
        StoreOrigin origin = Objects.requireNonNullElse(shard.origin(), StoreOrigin.UNKNOWN);
        Map<Partition, StoreOrigin.Entry> positions = new HashMap<>(origin.starts());
        for (Map.Entry<Partition, Position> stored : shard.positions().entrySet()) {
            Position position = stored.getValue();
            positions.put(
                    stored.getKey(), new StoreOrigin.Entry(position.history().topicId(), position.offset()));
        }
        return positions;
    }

    boolean isLive() {
        return ranges.values().stream().allMatch(ContiguousRange::live);
    }

    /** Whether a dead letter's original lies further on than this plan leads. */
    boolean endsBefore(RejectedAt origin) {
        ContiguousRange range = ranges.get(origin.partition());
        return laterTopicIds.contains(origin.topicId())
                || (range != null && range.topicId().equals(origin.topicId()) && origin.offset() >= range.end());
    }
}
