package dev.tally.support;

/**
 * How the Java heap is divided. Each figure is a limit in bytes, and nothing is allocated in advance.
 *
 * <p>A worker's batches (5/8), requests (1/3), probes (3/128) and prefetched records (1/64) add up to just under the
 * whole heap. Its polls, sealing, scans and HTTP connections come on top, so not all can be at their limit at once.
 */
public final class HeapBudget {
    /** A worker's two batches and duplicate windows take 5/8 of this; {@code BatchLimits} divides that part. */
    public static final long TOTAL = Runtime.getRuntime().maxMemory();

    /** The records of one poll, which are all in the heap at once and no longer compressed. */
    public static final long POLL = TOTAL / 64;
    /** Records fetched ahead: enough to ride out a pause of either thread, or the wait for the next fetch. */
    public static final long PREFETCH = Math.max(4 << 20, Math.min(12 << 20, TOTAL / 64));

    /** The log of visits that is sealed at once. Unpacked, it may take thirty times as much. */
    public static final long VISIT_LOG = Math.min(TOTAL / 512, 8 << 20);

    /** All API requests together. */
    public static final long REQUESTS = TOTAL / 3;
    /** Each of the three paths for health and metrics. */
    public static final long PROBE = TOTAL / 128;
    /** The unfinished headers of all connections, which no request has reserved yet. */
    public static final long CONNECTIONS = TOTAL / 4;
    /** The counters that one answer sets aside when an entity has very many event names. */
    public static final long OVERFLOW_COUNTERS = TOTAL / 8;
    /** One slice of a scan. A scan holds two slices, and a server runs two scans. */
    public static final long SCAN_SLICE = Math.min(TOTAL / 32, 64 << 20);

    /** The record keys that {@code publish} remembers. It runs in a process of its own. */
    public static final long PUBLISH_KEYS = Math.min(TOTAL / 16, 128 << 20);
    /** The sketches that {@code verify} recounts in one pass. It runs in a process of its own. */
    public static final long VERIFY_SKETCHES = TOTAL / 4;

    private HeapBudget() {}
}
