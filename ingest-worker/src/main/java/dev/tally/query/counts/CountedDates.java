package dev.tally.query.counts;

import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.query.question.DateRange;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the first and last dates with counts. Today is always among them. */
public final class CountedDates implements CounterSource.Visitor {
    private int first;
    private int last;

    private CountedDates(int present) {
        first = present;
        last = present;
    }

    /** Of the whole store, in the given zone. */
    public static DateRange of(CounterSource source, ZoneId zone, Instant now) {
        return find(source, zone, now, found -> source.readTotals(allTime(null), found));
    }

    /** Of these entities alone, in the given zone. */
    public static DateRange ofEntities(
            CounterSource source, @Nullable String kind, List<String> entities, ZoneId zone, Instant now) {
        return find(source, zone, now, found -> source.read(entities, allTime(kind), found));
    }

    private static CounterSource.Selection allTime(@Nullable String kind) {
        return new CounterSource.Selection(kind, List.of(), Periods.FIRST_DATE, Periods.LAST_DATE);
    }

    private static DateRange find(
            CounterSource source, ZoneId zone, Instant now, Function<CountedDates, Coverage> reading) {
        Periods periods = source.periods();
        CountedDates found = new CountedDates(periods.at(now.toEpochMilli()));
        var unused = reading.apply(found);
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
