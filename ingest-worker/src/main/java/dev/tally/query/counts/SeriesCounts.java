package dev.tally.query.counts;

import dev.tally.event.Series;

/** One series of one entity. Its {@code previous} stays empty unless the question compares. */
public record SeriesCounts(Series series, PeriodSums current, PeriodSums previous) {
    SeriesCounts(Series series) {
        this(series, new PeriodSums(), new PeriodSums());
    }

    void add(SeriesCounts other) {
        current.add(other.current);
        previous.add(other.previous);
    }

    double magnitude() {
        return Math.abs(current.total().doubleValue())
                + Math.abs(previous.total().doubleValue());
    }
}
