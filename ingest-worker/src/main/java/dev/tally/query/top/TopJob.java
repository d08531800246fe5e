package dev.tally.query.top;

import dev.tally.fault.UnavailableException;
import dev.tally.query.counts.Query;
import dev.tally.store.read.CounterSource;
import dev.tally.store.shard.ScanThrottle;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The making of one list, by the leaders or else by a scan within the budget. Any number of callers can wait for it. */
final class TopJob implements ScanThrottle {
    /** A failure is kept for clients that poll the scan. */
    private static final Duration FAILURE_TTL = Duration.ofSeconds(3);
    /** A scan that nobody has asked about for this long loses its turn, so that one burst leaves no long queue. */
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(1);

    private final ScanBudget budget;
    private final InstantSource clock;
    private final long requestedNanos = System.nanoTime();
    private final AtomicLong costNanos = new AtomicLong();
    private final CompletableFuture<Boolean> leadersTried = new CompletableFuture<>();
    private final CompletableFuture<CachedRanking> result = new CompletableFuture<>();

    /** The newest list for this question: an earlier job's until this one has its own. */
    private volatile @Nullable CachedRanking newest;

    private volatile double done;
    private volatile Instant lastRequested;
    private volatile Instant failureExpires = Instant.MIN;
    private volatile boolean refused;

    TopJob(ScanBudget budget, InstantSource clock, @Nullable TopJob earlier) {
        this.budget = budget;
        this.clock = clock;
        lastRequested = clock.instant();
        newest = earlier == null ? null : earlier.newest;
    }

    /** Returns whether a scan is needed. */
    boolean tryLeaders(CounterSource source, Query query, int limit) {
        Instant started = clock.instant();
        try {
            Optional<Ranking> proven = Ranking.fromLeaders(source, query, limit);
            proven.ifPresent(ranking -> succeed(ranking, started));
        } catch (RuntimeException | Error e) {
            fail(e);
        }
        leadersTried.complete(true);
        return !result.isDone();
    }

    /** @param ended runs before any caller hears of the outcome */
    void scan(CounterSource source, Query query, int limit, Runnable ended) {
        Instant started = clock.instant();
        if (started.isAfter(lastRequested.plus(ABANDONED_AFTER))) {
            ended.run();
            refuse("the scan lost its turn: ask again");
            return;
        }
        try {
            Ranking ranking = Ranking.scan(source, query, limit, this);
            ended.run();
            succeed(ranking, started);
        } catch (RuntimeException | Error e) {
            ended.run();
            fail(e);
        }
    }

    /** The next request tries again. */
    void refuse(String reason) {
        refused = true;
        result.completeExceptionally(new UnavailableException(reason));
    }

    private void succeed(Ranking ranking, Instant started) {
        newest = new CachedRanking(ranking, started, clock.instant(), Duration.ofNanos(costNanos.get()));
        result.complete(newest);
    }

    private void fail(Throwable failure) {
        failureExpires = clock.instant().plus(FAILURE_TTL);
        result.completeExceptionally(failure);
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

    boolean isDone() {
        return result.isDone();
    }

    boolean hasExpired(Instant now) {
        return result.isDone()
                && (result.isCompletedExceptionally()
                        ? !now.isBefore(failureExpires)
                        : !result.join().isFresh(now));
    }

    /** The timeout runs from when the list was first requested, so a long scan soon keeps nobody waiting. */
    TopLists.State await(Duration timeout) {
        lastRequested = clock.instant();
        leadersTried.join();
        long left = timeout.toNanos() - (System.nanoTime() - requestedNanos);
        if (left > 0 && !result.isDone()) {
            result.handle((cached, failure) -> true)
                    .completeOnTimeout(false, left, TimeUnit.NANOSECONDS)
                    .join();
        }
        CachedRanking old = newest;
        CachedRanking standIn = old != null && old.canServeStale(clock.instant()) ? old : null;
        if (!result.isDone()) {
            return new TopLists.State(standIn, done);
        }
        try {
            return new TopLists.State(refused && standIn != null ? standIn : result.join(), null);
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
