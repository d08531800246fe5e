package dev.tally.query.counts;

import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.query.question.DateRange;
import dev.tally.store.read.CounterSource;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;

/** Finds a store's first and last dates with counts, from its totals. */
public final class CountedDates implements CounterSource.Visitor {
    private int first;
    private int last;

    private CountedDates(int present) {
        first = present;
        last = present;
    }

    /** In the given zone. Today is always among them. */
    public static DateRange of(CounterSource source, ZoneId zone, Instant now) {
        Periods periods = source.periods();
        CountedDates found = new CountedDates(periods.at(now.toEpochMilli()));
        var unused = source.readTotals(
                new CounterSource.Selection(null, List.of(), Periods.FIRST_DATE, Periods.LAST_DATE), found);
        return new DateRange(
                LocalDate.ofInstant(periods.start(found.first).toInstant(), zone),
                LocalDate.ofInstant(periods.end(found.last), zone));
    }

    @Override
    public void beginEntity(String entity) {}

    @Override
    public void add(Series series, int period, long addend) {
        first = Math.min(first, period);
        last = Math.max(last, period);
    }

    @Override
    public void endEntity() {}
}
