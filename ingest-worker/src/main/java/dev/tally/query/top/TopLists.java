package dev.tally.query.top;

import dev.tally.fault.UnavailableException;
import dev.tally.query.counts.Query;
import dev.tally.store.read.CounterSource;
import dev.tally.support.DaemonThreadFactory;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Answers from the leaders on the caller's thread, and queues a scan where they prove no list. Equal questions share the
 * work and its result. Thread-safe.
 */
public final class TopLists {
    public static final int MAX_LIMIT = 10_000;
    /** Running or queued. */
    static final int MAX_SCANS = 64;
    /** More than one, so that a long scan does not hold up every short one. */
    static final int MAX_CONCURRENT_SCANS = 2;
    /** Over all kept lists, each taken as at least {@link #MIN_ROWS}. */
    static final int MAX_ROWS = 200_000;

    private static final int MIN_ROWS = 100;

    /** There is a result, or the share done of a scan that is under way, or both. */
    public record State(
            @Nullable CachedRanking cached, @Nullable Double progress) {}

    private record CacheKey(Query query, int limit) {
        int rows() {
            return Math.max(limit, MIN_ROWS);
        }
    }

    private final CounterSource source;
    private final InstantSource clock;
    private final ScanBudget budget = new ScanBudget(System::nanoTime);
    private final ThreadPoolExecutor executor = new ThreadPoolExecutor(
            MAX_CONCURRENT_SCANS,
            MAX_CONCURRENT_SCANS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            new DaemonThreadFactory("tally-top"));
    /** The least recently asked comes first. */
    private final Map<CacheKey, TopJob> jobs = new LinkedHashMap<>(16, 0.75f, true);

    private int scans;
    private int rows;

    public TopLists(CounterSource source, InstantSource clock) {
        this.source = source;
        this.clock = clock;
        executor.allowCoreThreadTimeOut(true);
    }

    /**
     * The timeout is for a scan, and runs from when that was queued.
     *
     * @throws UnavailableException if the store cannot be read, or too many scans are waiting
     */
    public State ask(Query query, int limit, Duration timeout) {
        Instant now = clock.instant();
        CacheKey key = new CacheKey(query, limit);
        TopJob job;
        boolean isNew;
        synchronized (this) {
            TopJob known = jobs.get(key);
            isNew = known == null || known.hasExpired(now);
            job = known == null || isNew ? new TopJob(budget, clock, known) : known;
            jobs.put(key, job);
            rows += known == null ? key.rows() : 0;
            evict();
        }
        if (isNew && job.tryLeaders(source, query, limit)) {
            queueScan(job, key);
        }
        return job.await(timeout);
    }

    private synchronized void queueScan(TopJob job, CacheKey key) {
        if (scans == MAX_SCANS) {
            job.refuse("too many different top lists are waiting for a scan: ask again later");
            return;
        }
        scans++;
        executor.execute(() -> job.scan(source, key.query(), key.limit(), this::scanEnded));
    }

    private synchronized void scanEnded() {
        scans--;
    }

    private void evict() {
        for (var oldest = jobs.entrySet().iterator(); rows > MAX_ROWS && oldest.hasNext(); ) {
            Map.Entry<CacheKey, TopJob> each = oldest.next();
            if (each.getValue().isDone()) {
                rows -= each.getKey().rows();
                oldest.remove();
            }
        }
    }
}
