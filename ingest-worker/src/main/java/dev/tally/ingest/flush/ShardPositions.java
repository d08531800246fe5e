package dev.tally.ingest.flush;

import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.PartitionOffsets;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.Position;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where each shard stood in one partition at its resume, and how fresh a flush may call it. One flush at a time uses it. */
public final class ShardPositions {
    final Partition partition;
    final String topicId;

    /** The version of those by which its records are filtered. */
    final String erasures;

    final List<Position> atResume;

    private final long lowestAtResume;
    // The partition ended at this offset at this time, so a shard that gets there is fresh as of then.
    private long markedEnd;
    private Instant markedAt;
    private @Nullable Instant freshAsOf;
    private volatile long knownEnd;

    public ShardPositions(PartitionOffsets offsets, MappingHistory history, Instant snapshotTime, String erasures) {
        this.erasures = erasures;
        partition = offsets.partition();
        topicId = history.topicId();
        Map<Position, Position> amended = new HashMap<>();
        atResume = offsets.positions().stream()
                .map(position -> amended.computeIfAbsent(position, old -> old.withHistory(history)))
                .toList();
        lowestAtResume = offsets.lowest();
        markedEnd = offsets.extent().end();
        markedAt = snapshotTime;
        knownEnd = markedEnd;
    }

    /** As of when a shard is fresh once it has all records below {@code next}, given the log's bounds if they are new. */
    @Nullable
    Instant freshAsOf(long next, TopicLog.@Nullable Bounds bounds) {
        boolean reached = next >= markedEnd;
        if (reached) {
            freshAsOf = markedAt;
        }
        TopicLog.OffsetRange extent = bounds == null ? null : bounds.extents().get(partition);
        if (bounds != null && extent != null) {
            knownEnd = extent.end();
            if (reached) {
                markedEnd = extent.end();
                markedAt = bounds.time();
                freshAsOf = next >= markedEnd ? markedAt : freshAsOf;
            }
        }
        return freshAsOf;
    }

    /** Reading may have begun below what every shard has, to refill the duplicate window. */
    long confirmed(long next) {
        return Math.max(next, lowestAtResume);
    }

    public long knownEnd() {
        return knownEnd;
    }
}
