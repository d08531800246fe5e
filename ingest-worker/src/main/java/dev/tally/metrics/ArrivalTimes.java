package dev.tally.metrics;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * When a partition's records reached Kafka, from sampling its end offset. Producers set a record's own timestamp, to last year
 * or to tomorrow if they like, so it is used only for records that are older than the first sample.
 */
final class ArrivalTimes {
    private static final int MAX_END_OFFSETS = 300;
    /** Looking a timestamp up takes a fetch, so during a backlog it is reused for this long. */
    private static final Duration TIMESTAMP_TTL = Duration.ofSeconds(5);

    private final NavigableMap<Long, Instant> endOffsetTimes = new TreeMap<>();
    private long knownOffset = -1;
    private Instant knownArrival = Instant.MIN;
    private Instant lookedUpAt = Instant.MIN;

    void recordEndOffset(long end, Instant time) {
        if (!endOffsetTimes.isEmpty() && end < endOffsetTimes.lastKey()) {
            endOffsetTimes.clear();
            knownOffset = -1;
        }
        endOffsetTimes.putIfAbsent(end, time);
        if (endOffsetTimes.size() > MAX_END_OFFSETS) {
            endOffsetTimes.pollFirstEntry();
        }
    }

    /** Whether the record at this offset is older than the first sample, and no timestamp near it is known. */
    boolean needsTimestamp(long offset, Instant now) {
        return offset != knownOffset
                && offset < endOffsetTimes.firstKey()
                && lookedUpAt.isBefore(now.minus(TIMESTAMP_TTL));
    }

    void recordTimestamp(long offset, @Nullable Instant timestamp, Instant now) {
        Instant latest = endOffsetTimes.firstEntry().getValue();
        knownOffset = offset;
        knownArrival = timestamp == null || timestamp.isAfter(latest) ? latest : timestamp;
        lookedUpAt = now;
    }

    /** 0 if there is no record at the offset yet. It never falls while the offset stands still. */
    double secondsWaited(long offset, Instant now) {
        Map.Entry<Long, Instant> seen = endOffsetTimes.higherEntry(offset);
        if (seen == null) {
            return 0;
        }
        boolean arrivedSinceSampling = offset >= endOffsetTimes.firstKey();
        if (arrivedSinceSampling && offset != knownOffset) {
            knownOffset = offset;
            knownArrival = seen.getValue();
        }
        return Math.max(
                0,
                Duration.between(knownOffset < 0 ? seen.getValue() : knownArrival, now)
                                .toMillis()
                        / 1e3);
    }
}
