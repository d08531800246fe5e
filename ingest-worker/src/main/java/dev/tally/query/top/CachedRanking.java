package dev.tally.query.top;

import java.time.Duration;
import java.time.Instant;

/**
 * A list with its time. The more its scan cost Redis, the longer it is cached.
 *
 * @param cost the time that the scan spent waiting for Redis; zero if the leaders proved the list
 */
public record CachedRanking(Ranking ranking, Instant started, Instant finished, Duration cost) {
    private static final int TTL_PER_COST = 20;
    private static final Duration MIN_TTL = Duration.ofSeconds(1);
    private static final int MAX_STALE_TTLS = 10;

    boolean isFresh(Instant now) {
        return !now.isAfter(finished.plus(ttl())) && !now.isBefore(started);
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
