package dev.tally.metrics;

import java.util.ArrayDeque;
import java.util.Deque;

/** Turns a running total of seconds into the share of recent time that it has taken, from 0 to 1. */
final class BusyRatio {
    /** Longer than the cycle of a large batch. */
    private static final long WINDOW_NANOS = 10_000_000_000L;

    private record Sample(long nanos, double seconds) {}

    private final Deque<Sample> samples = new ArrayDeque<>();

    double update(double totalSeconds, long nanos) {
        samples.addLast(new Sample(nanos, totalSeconds));
        while (samples.size() > 2 && nanos - samples.getFirst().nanos() > WINDOW_NANOS) {
            samples.removeFirst();
        }
        Sample first = samples.getFirst();
        return nanos == first.nanos()
                ? 0
                : Math.max(0, 1e9 * (totalSeconds - first.seconds()) / (nanos - first.nanos()));
    }
}
