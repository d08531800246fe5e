package dev.tally.query.top;

import dev.tally.query.counts.Query;
import dev.tally.store.read.CounterSource;
import dev.tally.store.shard.ScanThrottle;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A scan in the background, within the budget, that any number of callers can wait for. */
final class TopScan implements ScanThrottle {
    private final ScanBudget budget;
    private final long requestedNanos = System.nanoTime();
    private final AtomicLong costNanos = new AtomicLong();
    final CompletableFuture<CachedRanking> result = new CompletableFuture<>();
    private volatile double done;

    volatile Instant lastRequested;

    TopScan(ScanBudget budget, Instant now) {
        lastRequested = now;
        this.budget = budget;
    }

    CachedRanking run(CounterSource source, Query query, int limit, InstantSource clock) {
        Instant started = clock.instant();
        Ranking ranking = Ranking.scan(source, query, limit, this);
        return new CachedRanking(ranking, started, clock.instant(), Duration.ofNanos(costNanos.get()));
    }

    @Override
    public void advanced(double done) {
        this.done = done;
    }

    @Override
    public void afterStep(Duration took) {
        costNanos.addAndGet(took.toNanos());
        LockSupport.parkNanos(budget.spend(took).toNanos());
    }

    double done() {
        return done;
    }

    /** The timeout runs from when the scan was first requested, so a long one soon keeps nobody waiting. */
    void await(Duration timeout) {
        long left = timeout.toNanos() - (System.nanoTime() - requestedNanos);
        if (left > 0) {
            result.handle((cached, failure) -> true)
                    .completeOnTimeout(false, left, TimeUnit.NANOSECONDS)
                    .join();
        }
    }

    /** The result of a scan that has ended, or what it threw. */
    CachedRanking outcome() {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
