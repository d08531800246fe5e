package dev.tally.ingest.flush;

import dev.tally.fault.SettingException;
import java.time.Duration;

/**
 * How batches are sized and timed.
 *
 * @param flushInterval how often to flush when caught up
 * @param maxFlushInterval how long a batch may grow when behind, so that more events share an increment
 * @param shardLimit the increments at which a shard's step closes the batch
 * @param textLimit the bytes of long ids at which a batch closes
 * @param windowLimit the bytes that the duplicate windows of a worker's partitions may take
 */
public record BatchLimits(
        Duration flushInterval, Duration maxFlushInterval, int shardLimit, long textLimit, long windowLimit) {
    /** The sums of a full batch. The more it holds, the more events share one. */
    private static final int BATCH_SUMS = 256 * 6_000;
    /** These two just fit tables of 8,192 and 131,072 slots. The larger holds Redis for about a tenth of a second. */
    private static final int LEAST_SHARD_LIMIT = 6_000;

    private static final int MOST_SHARD_LIMIT = 96_000;
    /** A batch is a backfill's if its old sums are over one part in so many of what it could hold. */
    private static final int BACKFILL_SHARE = 64;

    /** Two batches' tables, with their free slots, for each sum of one. */
    private static final int BYTES_A_SUM = 2 * 64;

    /** Gives the two batches' tables at most three eighths of the heap and their long ids an eighth. */
    public static BatchLimits within(long heapBytes, int shards, Duration flushInterval, Duration maxFlushInterval) {
        int wanted = Math.max(LEAST_SHARD_LIMIT, Math.min(MOST_SHARD_LIMIT, BATCH_SUMS / shards));
        long sums = Math.max(16, Math.min(wanted, heapBytes * 3 / 8 / BYTES_A_SUM / shards));
        long batchBytes = sums * shards * BYTES_A_SUM;
        return new BatchLimits(
                flushInterval, maxFlushInterval, (int) sums, heapBytes / 16, heapBytes * 5 / 8 - batchBytes);
    }

    /** A few late events are better sealed together later: backups and scans wait for a month to hold still. */
    long backfillSums(int shards) {
        return (long) shards * shardLimit / BACKFILL_SHARE;
    }

    /** A window cannot shrink to fit, as that would change what counts. */
    public void checkWindows(long bytes) {
        if (bytes > windowLimit) {
            throw new SettingException("The duplicate windows of this worker's partitions need " + (bytes >> 20)
                    + " MB, and its heap leaves them " + (windowLimit >> 20)
                    + " MB: raise -Xmx, add workers or lower --duplicate-window");
        }
    }
}
