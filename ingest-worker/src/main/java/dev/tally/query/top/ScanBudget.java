package dev.tally.query.top;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Holds all the scans of a server to a quarter of Redis's time. Time left unused is saved up for a short burst. */
final class ScanBudget {
    /** How long it takes to earn a unit of Redis's time. */
    private static final int STRETCH = 4;

    private static final Duration BURST = Duration.ofSeconds(1);

    private final LongSupplier nanoTime;
    /** When all that has been spent will have been earned. */
    private long paidAt;

    ScanBudget(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        paidAt = nanoTime.getAsLong();
    }

    /** Books a step that has just ended, and returns the pause that is due before the next. */
    synchronized Duration spend(Duration step) {
        long now = nanoTime.getAsLong();
        long owed = Math.max(paidAt - now, -step.toNanos()) + STRETCH * step.toNanos();
        paidAt = now + owed;
        return Duration.ofNanos(Math.max(0, owed - STRETCH * BURST.toNanos()));
    }
}
