package dev.tally.ingest.loop;

import dev.tally.ingest.flush.BatchLimits;

/** When the next flush and the next resume are due. Times are milliseconds on a clock that never steps back. */
final class FlushSchedule {
    /** Quiet shards are advanced this often, which is also how soon an idle worker notices a rollback. */
    private static final long ADVANCE_MILLIS = 3_000;

    /** An interval stretches to this many times what its work took. */
    private static final int FLUSH_STRETCH = 2;

    private static final long FIRST_RETRY_MILLIS = 50;
    private static final long MAX_RETRY_MILLIS = 2_000;

    private final long shortest;
    private final long longest;
    private long interval;

    private long flushedAt;
    private long advancedAt;
    private long resumeAt;
    private long retryMillis;

    FlushSchedule(BatchLimits limits, long now) {
        shortest = limits.flushInterval().toMillis();
        longest = Math.max(shortest, limits.maxFlushInterval().toMillis());
        interval = shortest;
        flushedAt = now;
        advancedAt = now;
        resumeAt = now;
    }

    boolean isFlushDue(long now, boolean behind) {
        return now - flushedAt >= (behind ? longest : interval);
    }

    boolean isAdvanceDue(long now) {
        return now - advancedAt >= ADVANCE_MILLIS;
    }

    void flushStarted(long now, boolean toEveryShard) {
        flushedAt = now;
        advancedAt = toEveryShard ? now : advancedAt;
    }

    /** The cost of a large batch, grown or full, says nothing about the next one's. */
    void flushEnded(long tookMillis, boolean idle, boolean large) {
        if (!idle) {
            retryMillis = 0;
            // By halves, so that one slow flush does not delay the next for long.
            long wanted = large ? shortest : (interval + FLUSH_STRETCH * tookMillis) / 2;
            interval = Math.max(shortest, Math.min(longest, wanted));
        }
    }

    boolean isResumeDue(long now) {
        return now >= resumeAt;
    }

    void resumeNow(long now) {
        resumeAt = now;
    }

    /** A batch's time runs from when there is something to read. */
    void resumed(long now, boolean fromNothing) {
        flushedAt = fromNothing ? now : flushedAt;
    }

    void resumeAfterFailure(long now) {
        resumeAt = now + retryMillis;
        retryMillis = Math.min(MAX_RETRY_MILLIS, Math.max(FIRST_RETRY_MILLIS, 2 * retryMillis));
    }

    /** For a partition that is stopped or held. */
    void resumeLater(long now) {
        resumeAt = Math.max(resumeAt, now + MAX_RETRY_MILLIS / 2);
    }
}
