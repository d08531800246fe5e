package dev.tally.metrics;

import java.util.ArrayDeque;
import java.util.Deque;

/** How fast a running total of seconds has grown of late: 1 is all of the time. */
final class BusyRatio {
    /** Longer than the cycle of a large batch. */
    private static final long WINDOW_NANOS = 10_000_000_000L;

    private record Reading(long nanos, double seconds) {}

    private final Deque<Reading> readings = new ArrayDeque<>();

    double update(double totalSeconds, long nanos) {
        readings.addLast(new Reading(nanos, totalSeconds));
        while (readings.size() > 2 && nanos - readings.getFirst().nanos() > WINDOW_NANOS) {
            readings.removeFirst();
        }
        Reading first = readings.getFirst();
        return nanos == first.nanos()
                ? 0
                : Math.max(0, 1e9 * (totalSeconds - first.seconds()) / (nanos - first.nanos()));
    }
}
