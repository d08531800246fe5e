package dev.tally.query;

import dev.tally.event.Series;

/** One series of one entity. Its {@code previous} stays empty unless the question compares. */
public record Counter(Series series, Sums current, Sums previous) {
    Counter(Series series) {
        this(series, new Sums(), new Sums());
    }

    void add(Counter other) {
        current.add(other.current);
        previous.add(other.previous);
    }

    double magnitude() {
        return Math.abs(current.total().doubleValue())
                + Math.abs(previous.total().doubleValue());
    }
}
