package dev.tally.query.top;

import dev.tally.fault.UnavailableException;
import dev.tally.query.counts.Query;
import dev.tally.store.read.CounterSource;
import dev.tally.support.DaemonThreadFactory;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Serves top lists from a cache, and runs the few scans that refresh it. Thread-safe. */
public final class TopLists {
    public static final int MAX_LIMIT = 10_000;
    /** Running or queued. */
    static final int MAX_SCANS = 64;
    /** More than one, so that a long scan does not hold up every short one. */
    static final int MAX_CONCURRENT_SCANS = 2;
    /** Over all cached results, each taken at its depth. */
    static final int MAX_ROWS = 200_000;

    /** A limit is rounded up to one of these, since depth costs a scan nothing. */
    private static final List<Integer> DEPTHS = List.of(100, 1_000, MAX_LIMIT);
    /** A failure is cached for clients that poll the scan. */
    private static final Duration FAILURE_TTL = Duration.ofSeconds(3);
    /** A scan that nobody has asked about for this long is dropped from the queue, so that one burst leaves no long queue. */
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(1);

    /** There is a result, or the share done of a scan that is under way, or both. */
    public record State(
            @Nullable CachedRanking cached, @Nullable Double progress) {}

    private record CacheKey(Query query, int depth) {}

    private static final class Entry {
        @Nullable
        CachedRanking cached;

        @Nullable
        TopScan scan;

        Instant failedAt = Instant.MIN;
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
    private final Map<CacheKey, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

    private int scans;
    private int rows;

    public TopLists(CounterSource source, InstantSource clock) {
        this.source = source;
        this.clock = clock;
        executor.allowCoreThreadTimeOut(true);
    }

    /**
     * Gives a fresh result at once. Without one it waits for a scan, until the timeout has passed since that was queued.
     *
     * @throws UnavailableException if the scan fails, or too many are waiting
     */
    public State ask(Query query, int limit, Duration timeout) {
        CachedRanking cached;
        TopScan scan;
        synchronized (this) {
            Instant now = clock.instant();
            List<Entry> candidates = candidates(query, limit);
            cached = newest(candidates, now);
            scan = runningScan(candidates);
            if (scan == null && (cached == null || cached.needsRefresh(now))) {
                scan = startScan(new CacheKey(query, depth(limit)), now);
            }
            if (scan != null) {
                scan.lastRequested = now;
            }
            if (cached != null && (scan == null || cached.isFresh(now))) {
                return new State(cached, scan == null || scan.result.isDone() ? null : scan.done());
            }
        }
        if (scan == null) {
            throw new UnavailableException("too many different top lists are waiting for a scan: ask again later");
        }
        scan.await(timeout);
        return scan.result.isDone() ? new State(scan.outcome(), null) : new State(cached, scan.done());
    }

    private static int depth(int limit) {
        return DEPTHS.stream().filter(depth -> depth >= limit).findFirst().orElseThrow();
    }

    private List<Entry> candidates(Query query, int limit) {
        return DEPTHS.stream()
                .filter(depth -> depth >= limit)
                .map(depth -> entries.get(new CacheKey(query, depth)))
                .filter(Objects::nonNull)
                .toList();
    }

    private static @Nullable CachedRanking newest(List<Entry> candidates, Instant now) {
        return candidates.stream()
                .map(entry -> entry.cached)
                .filter(Objects::nonNull)
                .filter(cached -> cached.canServeStale(now))
                .max(Comparator.comparing(CachedRanking::started))
                .orElse(null);
    }

    private static @Nullable TopScan runningScan(List<Entry> candidates) {
        return candidates.stream()
                .map(entry -> entry.scan)
                .filter(scan -> scan != null && !scan.result.isDone())
                .findFirst()
                .orElse(null);
    }

    /** Gives a scan that has just failed in place of a new one, and null if there is no room. */
    private @Nullable TopScan startScan(CacheKey key, Instant now) {
        Entry known = entries.get(key);
        if (known != null && now.isBefore(known.failedAt.plus(FAILURE_TTL))) {
            return known.scan;
        }
        if (scans == MAX_SCANS) {
            return null;
        }
        Entry entry = known != null ? known : new Entry();
        TopScan scan = new TopScan(budget, now);
        entry.scan = scan;
        scans++;
        if (known == null) {
            entries.put(key, entry);
            rows += key.depth();
            evict();
        }
        executor.execute(() -> run(key, entry, scan));
        return scan;
    }

    private void run(CacheKey key, Entry entry, TopScan scan) {
        synchronized (this) {
            if (clock.instant().isAfter(scan.lastRequested.plus(ABANDONED_AFTER))) {
                scans--;
                scan.result.completeExceptionally(new UnavailableException("the scan lost its turn: ask again"));
                return;
            }
        }
        try {
            CachedRanking cached = scan.run(source, key.query(), key.depth(), clock);
            synchronized (this) {
                scans--;
                entry.cached = cached;
                scan.result.complete(cached);
                evict();
            }
        } catch (RuntimeException | Error e) {
            synchronized (this) {
                scans--;
                entry.failedAt = clock.instant();
                scan.result.completeExceptionally(e);
            }
        }
    }

    private void evict() {
        for (Iterator<Map.Entry<CacheKey, Entry>> oldest = entries.entrySet().iterator();
                rows > MAX_ROWS && oldest.hasNext(); ) {
            Map.Entry<CacheKey, Entry> each = oldest.next();
            if (runningScan(List.of(each.getValue())) == null) {
                rows -= each.getKey().depth();
                oldest.remove();
            }
        }
    }
}
