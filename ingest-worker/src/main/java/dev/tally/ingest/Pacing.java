package dev.tally.ingest;

import java.time.Duration;

/**
 * How batches are sized and timed.
 *
 * @param flushInterval how often to flush when caught up
 * @param maxFlushInterval how long a batch may grow when behind, so that more events share an increment
 * @param shardLimit the increments at which a shard's step closes the batch
 * @param textLimit the bytes of long ids at which a batch closes
 */
public record Pacing(Duration flushInterval, Duration maxFlushInterval, int shardLimit, long textLimit) {
    /** Costs Redis less than 5,000 plain HINCRBYs do, and just fits a table of 8,192 slots. */
    private static final int MAX_SHARD_LIMIT = 6_000;
    /** Two batches' tables, with their free slots, for each sum of one. */
    private static final int BYTES_A_SUM = 2 * 64;

    /** Gives the two batches' tables at most half the heap, and their long ids an eighth. */
    public static Pacing within(long heapBytes, int shards, Duration flushInterval, Duration maxFlushInterval) {
        long sums = heapBytes / 2 / BYTES_A_SUM / shards;
        return new Pacing(
                flushInterval, maxFlushInterval, (int) Math.max(16, Math.min(MAX_SHARD_LIMIT, sums)), heapBytes / 16);
    }
}
