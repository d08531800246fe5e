package dev.tally.event;

import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;

/**
 * Numbers a store's periods in time order. A day is its epoch day in the store's zone. An hour is its day times 32 plus
 * the whole hours since that day began, so days of 23 and 25 hours need no special case.
 */
public record Periods(ZoneId zone, Resolution resolution) {
    /** Times outside these years are rejected before they get here. */
    public static final LocalDate FIRST_DATE = LocalDate.of(1000, 1, 1);

    public static final LocalDate LAST_DATE = LocalDate.of(9999, 12, 31);

    private static final int HOUR_BITS = 5;
    private static final long HOUR_MILLIS = 3_600_000;

    public int at(long epochMillis) {
        LocalDate date = LocalDate.ofInstant(Instant.ofEpochMilli(epochMillis), zone);
        if (resolution == Resolution.DAY) {
            return first(date);
        }
        long hours = (epochMillis - date.atStartOfDay(zone).toInstant().toEpochMilli()) / HOUR_MILLIS;
        return first(date) + (int) Math.min(hours, (1 << HOUR_BITS) - 1);
    }

    public int first(LocalDate date) {
        return (int) date.toEpochDay() << shift();
    }

    /** No period of the date is greater, though an hourly store may not use this number. */
    public int last(LocalDate date) {
        return first(date.plusDays(1)) - 1;
    }

    public LocalDate date(int period) {
        return LocalDate.ofEpochDay(period >> shift());
    }

    public YearMonth month(int period) {
        return YearMonth.from(date(period));
    }

    public ZonedDateTime start(int period) {
        LocalDate date = date(period);
        return date.atStartOfDay(zone).plusHours(period - (long) first(date));
    }

    private int shift() {
        return resolution == Resolution.HOUR ? HOUR_BITS : 0;
    }
}
