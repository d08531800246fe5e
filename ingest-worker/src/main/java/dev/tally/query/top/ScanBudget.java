package dev.tally.query.top;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Holds all the scans of a server to a quarter of Redis's time. Time left unused is saved up for a short burst. */
final class ScanBudget {
    /** A token bucket: this much wall time earns one unit of Redis's time. */
    private static final int WALL_TIME_PER_REDIS_TIME = 4;

    private static final Duration BURST = Duration.ofSeconds(1);

    private final LongSupplier nanoTime;
    /** When the bucket will be full again. */
    private long availableAtNanos;

    ScanBudget(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        availableAtNanos = nanoTime.getAsLong();
    }

    /** Records a step that has just ended, and returns the pause that is due before the next. */
    synchronized Duration spend(Duration step) {
        long now = nanoTime.getAsLong();
        long debtNanos = Math.max(availableAtNanos - now, -step.toNanos()) + WALL_TIME_PER_REDIS_TIME * step.toNanos();
        availableAtNanos = now + debtNanos;
        return Duration.ofNanos(Math.max(0, debtNanos - WALL_TIME_PER_REDIS_TIME * BURST.toNanos()));
    }
}
