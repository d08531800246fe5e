package dev.tally.benchmarks.report;

import java.util.Arrays;
import java.util.Collection;
import java.util.function.ToDoubleFunction;

/** Measurements of one thing. Every figure of an empty set is NaN. */
public final class Samples {
    private final double[] sorted;

    public Samples(double[] values) {
        sorted = Arrays.stream(values).sorted().toArray();
    }

    public static <T> Samples of(Collection<T> items, ToDoubleFunction<T> value) {
        return new Samples(items.stream().mapToDouble(value).toArray());
    }

    public int size() {
        return sorted.length;
    }

    public double median() {
        return size() == 0 ? Double.NaN : (sorted[(size() - 1) / 2] + sorted[size() / 2]) / 2;
    }

    /** By nearest rank, so it is always a value that was measured. */
    public double percentile(int percent) {
        return size() == 0 ? Double.NaN : sorted[Math.max(0, (percent * size() + 99) / 100 - 1)];
    }

    public long countAbove(double limit) {
        return Arrays.stream(sorted).filter(value -> value > limit).count();
    }
}
