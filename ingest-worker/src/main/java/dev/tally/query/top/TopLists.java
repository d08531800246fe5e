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

/** Answers top questions from kept results, and runs the few scans that renew them. Thread-safe. */
public final class TopLists {
    public static final int MAX_LIMIT = 10_000;
    /** Running or waiting for their turn. */
    static final int MAX_SCANS = 64;
    /** More than one, so that a long scan does not hold up every short one. */
    static final int SCANS_AT_ONCE = 2;
    /** Over all kept results, each taken at its depth. */
    static final int MAX_ROWS = 200_000;

    /** A limit is rounded up to one of these, since depth costs a scan nothing. */
    private static final List<Integer> DEPTHS = List.of(100, 1_000, MAX_LIMIT);
    /** A failure is kept for whoever comes back to ask how the scan is going. */
    private static final Duration FAILURE_KEPT = Duration.ofSeconds(3);
    /** A scan that nobody has asked about for this long loses its turn, so that one burst leaves no long queue. */
    private static final Duration ABANDONED = Duration.ofMinutes(1);

    /** There is a result, or the share done of a scan that is under way, or both. */
    public record State(
            @Nullable CachedRanking kept, @Nullable Double progress) {}

    private record Question(Query query, int depth) {}

    private static final class Entry {
        @Nullable
        CachedRanking kept;

        @Nullable
        TopScan scan;

        Instant failedAt = Instant.MIN;
    }

    private final CounterSource source;
    private final InstantSource clock;
    private final ScanBudget budget = new ScanBudget(System::nanoTime);
    private final ThreadPoolExecutor scanners = new ThreadPoolExecutor(
            SCANS_AT_ONCE,
            SCANS_AT_ONCE,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            new DaemonThreadFactory("tally-top"));
    /** The least recently asked comes first. */
    private final Map<Question, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

    private int scans;
    private int rows;

    public TopLists(CounterSource source, InstantSource clock) {
        this.source = source;
        this.clock = clock;
        scanners.allowCoreThreadTimeOut(true);
    }

    /**
     * Gives a live result at once. Without one it waits for a scan, until that has been under way for the patience.
     *
     * @throws UnavailableException if the scan fails, or too many are waiting
     */
    public State ask(Query query, int limit, Duration patience) {
        CachedRanking kept;
        TopScan scan;
        synchronized (this) {
            Instant now = clock.instant();
            List<Entry> fitting = fitting(query, limit);
            kept = newest(fitting, now);
            scan = underWay(fitting);
            if (scan == null && (kept == null || kept.isDue(now))) {
                scan = begin(new Question(query, depth(limit)), now);
            }
            if (scan != null) {
                scan.lastWanted = now;
            }
            if (kept != null && (scan == null || kept.isAlive(now))) {
                return new State(kept, scan == null || scan.result.isDone() ? null : scan.done());
            }
        }
        if (scan == null) {
            throw new UnavailableException("too many different top lists are waiting for a scan: ask again later");
        }
        scan.await(patience);
        return scan.result.isDone() ? new State(scan.outcome(), null) : new State(kept, scan.done());
    }

    private static int depth(int limit) {
        return DEPTHS.stream().filter(depth -> depth >= limit).findFirst().orElseThrow();
    }

    private List<Entry> fitting(Query query, int limit) {
        return DEPTHS.stream()
                .filter(depth -> depth >= limit)
                .map(depth -> entries.get(new Question(query, depth)))
                .filter(Objects::nonNull)
                .toList();
    }

    private static @Nullable CachedRanking newest(List<Entry> fitting, Instant now) {
        return fitting.stream()
                .map(entry -> entry.kept)
                .filter(Objects::nonNull)
                .filter(kept -> kept.canStandIn(now))
                .max(Comparator.comparing(CachedRanking::started))
                .orElse(null);
    }

    private static @Nullable TopScan underWay(List<Entry> fitting) {
        return fitting.stream()
                .map(entry -> entry.scan)
                .filter(scan -> scan != null && !scan.result.isDone())
                .findFirst()
                .orElse(null);
    }

    /** Gives a scan that has just failed in place of a new one, and null if there is no room. */
    private @Nullable TopScan begin(Question question, Instant now) {
        Entry known = entries.get(question);
        if (known != null && now.isBefore(known.failedAt.plus(FAILURE_KEPT))) {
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
            entries.put(question, entry);
            rows += question.depth();
            evict();
        }
        scanners.execute(() -> run(question, entry, scan));
        return scan;
    }

    private void run(Question question, Entry entry, TopScan scan) {
        synchronized (this) {
            if (clock.instant().isAfter(scan.lastWanted.plus(ABANDONED))) {
                scans--;
                scan.result.completeExceptionally(new UnavailableException("the scan lost its turn: ask again"));
                return;
            }
        }
        try {
            CachedRanking kept = scan.run(source, question.query(), question.depth(), clock);
            synchronized (this) {
                scans--;
                entry.kept = kept;
                scan.result.complete(kept);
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
        for (Iterator<Map.Entry<Question, Entry>> oldest = entries.entrySet().iterator();
                rows > MAX_ROWS && oldest.hasNext(); ) {
            Map.Entry<Question, Entry> each = oldest.next();
            if (underWay(List.of(each.getValue())) == null) {
                rows -= each.getKey().depth();
                oldest.remove();
            }
        }
    }
}
