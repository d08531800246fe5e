package dev.tally.query.top;

import java.time.Duration;
import java.time.Instant;

/**
 * A scan's result with its time. The more the scan cost Redis, the longer it is cached.
 *
 * @param cost the time that the scan spent waiting for Redis
 */
public record CachedRanking(Ranking ranking, Instant started, Instant finished, Duration cost) {
    private static final int TTL_PER_COST = 20;
    private static final Duration MIN_TTL = Duration.ofSeconds(1);
    private static final int MAX_STALE_TTLS = 10;

    /** Until then it is given without waiting. */
    public Instant expires() {
        return finished.plus(ttl());
    }

    /** After half its time to live, a request starts the next scan, so that a busy page never waits for one. */
    boolean needsRefresh(Instant now) {
        return now.isAfter(finished.plus(ttl().dividedBy(2))) || now.isBefore(started);
    }

    boolean isFresh(Instant now) {
        return !now.isAfter(expires()) && !now.isBefore(started);
    }

    /** Whether it is still better than no answer while the next scan is slow to come. */
    boolean canServeStale(Instant now) {
        return now.isBefore(finished.plus(ttl().multipliedBy(MAX_STALE_TTLS)));
    }

    private Duration ttl() {
        Duration ttl = cost.multipliedBy(TTL_PER_COST);
        return ttl.compareTo(MIN_TTL) < 0 ? MIN_TTL : ttl;
    }
}
