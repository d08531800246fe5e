package dev.tally.benchmarks.commands;

/** Wall time, and the highest resident size where there is a process to ask. */
record Timing(double seconds, double peakMb) {
    static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }
}
