package dev.tally.metrics;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * When a partition's records reached Kafka, from watching its end. Producers set a record's own timestamp, to last year
 * or to tomorrow if they like, so it is used only for records that came before the watch.
 */
final class ArrivalTimes {
    private static final int ENDS_KEPT = 300;
    /** Looking a timestamp up takes a fetch, so during a backlog one serves this long. */
    private static final Duration TIMESTAMP_LIFE = Duration.ofSeconds(5);

    private final NavigableMap<Long, Instant> firstSeen = new TreeMap<>();
    private long knownOffset = -1;
    private Instant knownArrival = Instant.MIN;
    private Instant lookedUpAt = Instant.MIN;

    void sawEnd(long end, Instant time) {
        if (!firstSeen.isEmpty() && end < firstSeen.lastKey()) {
            firstSeen.clear();
            knownOffset = -1;
        }
        firstSeen.putIfAbsent(end, time);
        if (firstSeen.size() > ENDS_KEPT) {
            firstSeen.pollFirstEntry();
        }
    }

    /** Whether the record at this offset came before the watch, and no timestamp near it is known. */
    boolean needsTimestamp(long offset, Instant now) {
        return offset != knownOffset && offset < firstSeen.firstKey() && lookedUpAt.isBefore(now.minus(TIMESTAMP_LIFE));
    }

    void foundTimestamp(long offset, @Nullable Instant timestamp, Instant now) {
        Instant latest = firstSeen.firstEntry().getValue();
        knownOffset = offset;
        knownArrival = timestamp == null || timestamp.isAfter(latest) ? latest : timestamp;
        lookedUpAt = now;
    }

    /** 0 if there is no record at the offset yet. It never falls while the offset stands still. */
    double secondsWaited(long offset, Instant now) {
        Map.Entry<Long, Instant> seen = firstSeen.higherEntry(offset);
        if (seen == null) {
            return 0;
        }
        boolean watched = offset >= firstSeen.firstKey();
        if (watched && offset != knownOffset) {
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
