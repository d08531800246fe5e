package dev.tally.query.question;

import dev.tally.event.Periods;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/** Dates in the store's zone, both ends included. */
public record DateRange(LocalDate from, LocalDate to) {
    public static final DateRange ALL = new DateRange(Periods.FIRST_DATE, Periods.LAST_DATE);

    public long days() {
        return ChronoUnit.DAYS.between(from, to) + 1;
    }

    public boolean isOpen() {
        return from.equals(ALL.from) || to.equals(ALL.to);
    }

    /** An ISO 8601 interval, in which two dots stand for an open end. */
    @Override
    public String toString() {
        return (from.equals(ALL.from) ? ".." : from.toString()) + "/" + (to.equals(ALL.to) ? ".." : to.toString());
    }
}
