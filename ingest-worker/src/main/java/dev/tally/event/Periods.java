package dev.tally.event;

import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;

/**
 * Numbers a store's periods in time order. A day is its epoch day in the store's zone. An hour is its day times 32 plus
 * the whole hours since that day began, so days of 23 and 25 hours need no special case. A minute, which only a
 * store with {@code --recent} has, is numbered above them all by its time since the epoch.
 */
public record Periods(ZoneId zone, Resolution resolution) {
    /** Times outside these years are rejected before they get here. */
    public static final LocalDate FIRST_DATE = LocalDate.of(1000, 1, 1);

    public static final LocalDate LAST_DATE = LocalDate.of(9999, 12, 31);

    private static final int HOUR_BITS = 5;
    private static final long HOUR_MILLIS = 3_600_000;
    private static final long MINUTE_MILLIS = 60_000;
    private static final int FIRST_MINUTE = 1 << 28;
    private static final int LAST_MINUTE = Integer.MAX_VALUE - 2 * 24 * 60;

    /** No minute lies at or after this time, which is in the year 5542. */
    public static final long END_OF_MINUTES = millisOfMinute(LAST_MINUTE);

    public static boolean isMinute(int period) {
        return period >= FIRST_MINUTE;
    }

    /** A time outside the range of minutes gives the nearest. */
    public static int minuteAt(long epochMillis) {
        return (int) Math.min(LAST_MINUTE, FIRST_MINUTE + Math.max(0, epochMillis) / MINUTE_MILLIS);
    }

    public static long millisOfMinute(int minute) {
        return (minute - FIRST_MINUTE) * MINUTE_MILLIS;
    }

    public int firstMinute(LocalDate date) {
        return minuteAt(date.atStartOfDay(zone).toInstant().toEpochMilli());
    }

    /** The minutes that have passed since its day began. */
    public int minuteOfDay(int minute) {
        return minute - firstMinute(date(minute));
    }

    /** The day or hour that holds a minute. Any other period is its own. */
    public int stored(int period) {
        return isMinute(period) ? at(millisOfMinute(period)) : period;
    }

    public int slotInMonth(int period) {
        return stored(period) - first(month(period).atDay(1));
    }

    /** The day or hour.*/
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
        return LocalDate.ofEpochDay(stored(period) >> shift());
    }

    public YearMonth month(int period) {
        return YearMonth.from(date(period));
    }

    public ZonedDateTime start(int period) {
        if (isMinute(period)) {
            return Instant.ofEpochMilli(millisOfMinute(period)).atZone(zone);
        }
        LocalDate date = date(period);
        return date.atStartOfDay(zone).plusHours(period - (long) first(date));
    }

    /** The period's last millisecond. */
    public Instant end(int period) {
        if (isMinute(period)) {
            return Instant.ofEpochMilli(millisOfMinute(period + 1) - 1);
        }
        Instant nextDay = date(period).plusDays(1).atStartOfDay(zone).toInstant();
        Instant nextHour = start(period).plusHours(1).toInstant();
        return (resolution == Resolution.HOUR && nextHour.isBefore(nextDay) ? nextHour : nextDay).minusMillis(1);
    }

    private int shift() {
        return resolution == Resolution.HOUR ? HOUR_BITS : 0;
    }
}
