package dev.tally.store.leaders;

/** How many leaders are kept, and for which hashes. */
final class LeaderLimits {
    /** A hash with this many series, as in a flood of names, has no leaders. A sealed hash names no more. */
    static final int MAX_SERIES = 254;
    /** A live hash that lists more counters than this has its leaders made anew. */
    static final int MAX_LIVE_LEADERS = 20_000;
    /** A month's own list is this many times as deep as each of its days'. */
    static final int MONTH_DEPTHS = 4;

    /** Over all shards. Readers walk hashes up to this size about as fast as they would fetch their leaders. */
    static final int SMALL_FIELDS = 8_192;
    /** Keeps the lists of a month to about 3 % of its size. */
    private static final int FIELDS_PER_LEADER = 500;
    /** With more series than this, each has shorter lists. */
    private static final int SERIES_AT_FULL_DEPTH = 8;

    private LeaderLimits() {}

    /** The length of a day's list: at least about three times a shard's share of a top 100. */
    static int depth(long fields, int series, int shards) {
        long bySize = fields / FIELDS_PER_LEADER * SERIES_AT_FULL_DEPTH / Math.max(series, SERIES_AT_FULL_DEPTH);
        return (int) Math.min(1_000, Math.max(6 + 200 / shards, bySize));
    }
}
