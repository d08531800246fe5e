package dev.tally.ingest.resume;

import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.Position;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.shard.ShardState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where every shard stands in one partition, and whether the log continues from there. */
public final class PartitionOffsets {
    /** A shard's position that the log does not continue from, and the offset at which it could be rejoined. */
    record Discontinuity(int shard, StopReason stop, long rejoinAt) {}

    /** Revisions follow the clock in seconds since this time, so that one which a rollback undid is not used again. */
    private static final Instant FIRST_REVISION = Instant.parse("2026-01-01T00:00:00Z");

    private final Partition partition;
    private final TopicLog.OffsetRange extent;
    private final List<String> topicIds;
    private final @Nullable Instant lastCaughtUp;
    private final Position atOrigin;
    private final List<Position> positions;
    private final Position furthest;
    private final long lowest;
    private volatile @Nullable List<Integer> divergedShards;

    PartitionOffsets(Partition partition, TopicLog.OffsetRange extent, List<ShardState> states, StoreOrigin origin) {
        this.partition = partition;
        this.extent = extent;
        atOrigin = startIn(origin);
        List<Position> held = states.stream()
                .map(state -> Objects.requireNonNullElseGet(
                        state.positions().get(partition),
                        () -> startIn(Objects.requireNonNullElse(state.origin(), origin))))
                .toList();
        topicIds = topicIdsOf(held, states);
        // A mirror numbers its leader epochs in its own way.
        positions = held.stream()
                .map(position ->
                        isOfMirroredTopic(position) ? position.at(position.offset(), Position.NO_EPOCH) : position)
                .toList();
        lastCaughtUp = states.stream()
                .map(state -> state.freshAsOf(partition))
                .filter(Objects::nonNull)
                .max(Comparator.naturalOrder())
                .orElse(null);
        furthest = positions.stream()
                .max(Comparator.comparingLong(Position::offset)
                        .thenComparing(position -> position.history().revision()))
                .orElseThrow();
        lowest = positions.stream().mapToLong(Position::offset).min().orElseThrow();
    }

    /** The zero id stands for any, until some shard has stored the one that followed it. */
    private List<String> topicIdsOf(List<Position> held, List<ShardState> states) {
        boolean noneStored = states.stream()
                .map(state -> state.positions().get(partition))
                .allMatch(position -> position == null || hasNoTopicId(position));
        Stream<String> known = held.stream()
                .filter(position -> position.history().topicId().equals(extent.topicId())
                        || extent.topicId().equals(MappingHistory.NO_TOPIC_ID)
                        || (noneStored && hasNoTopicId(position)))
                .map(position -> position.history().topicIds())
                .distinct()
                .sorted(Comparator.comparingInt(ids -> -ids.size()))
                .flatMap(List::stream);
        return Stream.concat(known, Stream.of(extent.topicId())).distinct().toList();
    }

    private static boolean hasNoTopicId(Position position) {
        return position.history().topicId().equals(MappingHistory.NO_TOPIC_ID);
    }

    private boolean isOfMirroredTopic(Position position) {
        return isOfThisTopic(position)
                && !hasNoTopicId(position)
                && !position.history().topicId().equals(extent.topicId());
    }

    /** Every id under which the partition has had its present offsets, oldest first. */
    public List<String> topicIds() {
        return topicIds;
    }

    private Position startIn(StoreOrigin origin) {
        StoreOrigin.Entry start = origin.starts().getOrDefault(partition, new StoreOrigin.Entry(extent.topicId(), 0));
        return new Position(start.offset(), Position.NO_EPOCH, MappingHistory.of(start.topicId()));
    }

    public Partition partition() {
        return partition;
    }

    public TopicLog.OffsetRange extent() {
        return extent;
    }

    /** Every shard has all records below this offset. */
    public long lowest() {
        return lowest;
    }

    public Position furthest() {
        return furthest;
    }

    /** By shard; one that has stored no position stands at the store's start. */
    public List<Position> positions() {
        return positions;
    }

    /** No record below this offset is the store's to count. */
    public long firstOffset() {
        return isOfThisTopic(atOrigin) ? atOrigin.offset() : 0;
    }

    public boolean reachesBackToOrigin() {
        return isOfThisTopic(atOrigin) && atOrigin.offset() >= extent.start();
    }

    boolean isInFormerTopic() {
        return !positions.stream().allMatch(this::isOfThisTopic);
    }

    /** The id of the last mapping recorded, if it has counted any record. */
    Optional<String> mappingInUse() {
        return furthest.history().spans().stream()
                .reduce((earlier, later) -> later)
                .filter(span -> span.from() < furthest.offset())
                .map(MappingHistory.Span::mappingId);
    }

    boolean hasLag() {
        return lowest < extent.end();
    }

    private boolean isOfThisTopic(Position position) {
        return topicIds.contains(position.history().topicId());
    }

    /** Whether a topic with a new id may hold records that the store has counted under the old one. */
    boolean mayRepeatCounted(TopicLog log) {
        return furthest.offset() > 0 && (hasNoTopicId(furthest) || !holdsOnlyLaterRecords(log));
    }

    private boolean holdsOnlyLaterRecords(TopicLog log) {
        return extent.start() == extent.end()
                || (lastCaughtUp != null
                        && log.timeAt(partition, extent.start()).isAfter(lastCaughtUp));
    }

    /** Without an old id to go by, a topic is new if even its very first record is later than those counted. */
    private boolean replacesTopicWithoutId(TopicLog log) {
        return hasNoTopicId(furthest)
                && !extent.topicId().equals(MappingHistory.NO_TOPIC_ID)
                && furthest.offset() > 0
                && extent.start() == 0
                && holdsOnlyLaterRecords(log);
    }

    /**
     * Keeps every span that some shard has counted under, and gives the offsets after them to this mapping. With lag it
     * is always a new revision, since a stalled worker may have judged the same records by other answers of the registry.
     */
    MappingHistory historyWith(String mappingId, Instant now) {
        List<MappingHistory.Span> spans = furthest.history().spansBelow(furthest.offset());
        if (spans.isEmpty()) {
            spans.add(new MappingHistory.Span(lowest, mappingId));
        } else if (!spans.get(spans.size() - 1).mappingId().equals(mappingId)) {
            spans.add(new MappingHistory.Span(furthest.offset(), mappingId));
        }
        MappingHistory held = furthest.history();
        if (!hasLag()
                && held.topicId().equals(extent.topicId())
                && held.spans().equals(spans)
                && positions.stream().allMatch(each -> each.history().equals(held))) {
            return held;
        }
        int revision = positions.stream()
                .mapToInt(position -> position.history().revision())
                .max()
                .orElseThrow();
        int seconds = (int) Duration.between(FIRST_REVISION, now).toSeconds();
        return new MappingHistory(extent.topicId(), topicIds, Math.max(revision + 1, seconds), spans);
    }

    /** Shards that judged some records otherwise than the furthest did, by another mapping or answer of the registry. */
    List<Integer> divergedShards() {
        List<Integer> found = divergedShards;
        if (found == null) {
            found = IntStream.range(0, positions.size())
                    .filter(shard -> !positions.get(shard).isContinuedBy(furthest))
                    .boxed()
                    .toList();
            divergedShards = found;
        }
        return found;
    }

    List<Discontinuity> discontinuities(TopicLog log) {
        Map<Integer, Long> validUpTo = validUpToByEpoch(log);
        boolean replaced = replacesTopicWithoutId(log);
        List<Discontinuity> breaks = new ArrayList<>();
        for (int shard = 0; shard < positions.size(); shard++) {
            Position position = positions.get(shard);
            long valid = validUpTo.getOrDefault(position.epoch(), extent.end());
            if (replaced || !isOfThisTopic(position)) {
                String message = "The topic of " + partition
                        + " was deleted and made again, or is a mirror: the store stands at offset " + position.offset()
                        + " of the old one";
                breaks.add(
                        new Discontinuity(shard, new StopReason(StopReason.Kind.RECREATED, message), extent.start()));
            } else if (position.offset() < extent.start()) {
                String message = partition + " has a gap: Kafka no longer holds offsets " + lowest + " to "
                        + (extent.start() - 1) + ", which Redis lacks";
                breaks.add(new Discontinuity(shard, new StopReason(StopReason.Kind.GAP, message), extent.start()));
            } else if (position.offset() > valid) {
                String message = partition + " was truncated: the store has counted up to offset " + furthest.offset()
                        + ", but the log has lost its records from " + valid;
                breaks.add(new Discontinuity(
                        shard, new StopReason(StopReason.Kind.TRUNCATED, message), Math.max(valid, extent.start())));
            }
        }
        return breaks;
    }

    // An epoch's greatest offset answers for all its others. The present epoch ends where the log does.
    private Map<Integer, Long> validUpToByEpoch(TopicLog log) {
        Map<Integer, Long> greatest = positions.stream()
                .filter(position -> isOfThisTopic(position) && position.offset() >= extent.start())
                .filter(position -> position.epoch() != Position.NO_EPOCH && position.epoch() != extent.epoch())
                .collect(Collectors.toMap(Position::epoch, Position::offset, Math::max));
        Map<Integer, Long> validUpTo = new HashMap<>();
        greatest.forEach((epoch, offset) -> {
            OptionalLong divergence = log.divergence(partition, offset, epoch);
            validUpTo.put(epoch, Math.min(extent.end(), divergence.orElse(extent.end())));
        });
        return validUpTo;
    }
}
