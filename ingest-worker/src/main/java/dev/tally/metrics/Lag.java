package dev.tally.metrics;

import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import dev.tally.kafka.TopicRetention;
import org.jspecify.annotations.Nullable;

/**
 * How far Redis trails one partition.
 *
 * @param offset Redis has every record below it
 * @param seconds how long the oldest record that Redis lacks has waited
 * @param retention null if unknown
 */
record Lag(
        Partition partition,
        long offset,
        TopicLog.OffsetRange range,
        double seconds,
        @Nullable TopicRetention retention) {
    /** A worker that keeps up stays well below this, although its batches may grow to five seconds. */
    private static final double BEHIND_SECONDS = 15;

    boolean isBehind() {
        return seconds >= BEHIND_SECONDS;
    }

    long records() {
        return Math.max(0, range.end() - offset);
    }

    Lag withSecondsAtMost(double limit) {
        return new Lag(partition, offset, range, Math.max(0, Math.min(seconds, limit)), retention);
    }

    /** From 0 to 1, where Kafka may delete what Redis lacks. */
    double retentionUsed() {
        if (offset < range.start()) {
            return 1;
        }
        if (retention == null || records() == 0) {
            return 0;
        }
        double byTime = retention.time() == null
                ? 0
                : 1000 * seconds / Math.max(1, retention.time().toMillis());
        // A partition that has begun to lose records holds about as many as its size limit allows.
        double bySize =
                retention.bySize() && range.start() > 0 ? (double) records() / (range.end() - range.start()) : 0;
        return Math.min(1, Math.max(byTime, bySize));
    }
}
