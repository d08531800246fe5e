package dev.tally.query.top;

import java.time.Duration;
import java.time.Instant;

/**
 * A scan's result with its time. The dearer it was, the longer it is used.
 *
 * @param cost the time that the scan spent waiting for Redis
 */
public record CachedRanking(Ranking ranking, Instant started, Instant finished, Duration cost) {
    private static final int LIFE_PER_COST = 20;
    private static final Duration SHORTEST_LIFE = Duration.ofSeconds(1);
    private static final int STAND_IN_LIVES = 10;

    /** Until then it is given without waiting. */
    public Instant expires() {
        return finished.plus(life());
    }

    /** From half its life on, a question starts the next scan, so that a busy page never waits for one. */
    boolean isDue(Instant now) {
        return now.isAfter(finished.plus(life().dividedBy(2))) || now.isBefore(started);
    }

    boolean isAlive(Instant now) {
        return !now.isAfter(expires()) && !now.isBefore(started);
    }

    /** Whether it is still better than no answer while the next scan is slow to come. */
    boolean canStandIn(Instant now) {
        return now.isBefore(finished.plus(life().multipliedBy(STAND_IN_LIVES)));
    }

    private Duration life() {
        Duration life = cost.multipliedBy(LIFE_PER_COST);
        return life.compareTo(SHORTEST_LIFE) < 0 ? SHORTEST_LIFE : life;
    }
}
