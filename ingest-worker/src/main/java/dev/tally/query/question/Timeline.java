package dev.tally.query.question;

import dev.tally.event.PeriodRange;
import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.IsoFields;
import java.util.stream.IntStream;

/**
 * Cuts a range into the periods of a step, each known by a key that rises with time.
 *
 * @param range dates in the zone
 * @param covered the store's periods that it sums, which may be minutes
 * @param wholeDays false if it begins or ends within its dates
 */
public record Timeline(
        Periods periods, Granularity step, DateRange range, ZoneId zone, PeriodRange covered, boolean wholeDays) {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mmXXXXX");
    /** The epoch began on a Thursday. */
    private static final int DAYS_SINCE_MONDAY = 3;

    public Timeline(Periods periods, Granularity step, DateRange range) {
        this(
                periods,
                step,
                range,
                periods.zone(),
                new PeriodRange(periods.first(range.from()), periods.last(range.to())),
                true);
    }

    static Timeline ofDates(Periods periods, Granularity step, DateRange range, ZoneId zone) {
        if (zone.equals(periods.zone())) {
            return new Timeline(periods, step, range);
        }
        long start = range.from().atStartOfDay(zone).toInstant().toEpochMilli();
        long end = range.to().plusDays(1).atStartOfDay(zone).toInstant().toEpochMilli() - 1;
        return new Timeline(periods, step, range, zone, new PeriodRange(periods.at(start), periods.at(end)), true);
    }

    static Timeline ofPeriods(Periods periods, Granularity step, PeriodRange covered, ZoneId zone) {
        DateRange range = new DateRange(
                LocalDate.ofInstant(periods.start(covered.first()).toInstant(), zone),
                LocalDate.ofInstant(periods.end(covered.last()), zone));
        return new Timeline(periods, step, range, zone, covered, false);
    }

    /** The same time, summed from minutes. */
    Timeline byMinute() {
        PeriodRange minutes =
                new PeriodRange(Periods.minuteAt(start().toEpochMilli()), Periods.minuteAt(end().toEpochMilli()));
        return new Timeline(periods, step, range, zone, minutes, wholeDays);
    }

    /** From the start of an earlier timeline to the end of this one. */
    public Timeline since(Timeline earlier) {
        return new Timeline(
                periods,
                step,
                new DateRange(earlier.range.from(), range.to()),
                zone,
                new PeriodRange(earlier.covered.first(), covered.last()),
                wholeDays);
    }

    /** Whether it sums the store's own periods over the store's own days. */
    public boolean isOfStoredDays() {
        return wholeDays && !covered.isOfMinutes() && zone.equals(periods.zone());
    }

    /** The key under which one of the store's periods is summed. */
    public int key(int period) {
        if (step == Granularity.TOTAL) {
            return 0;
        }
        if (!isOfStoredDays()) {
            return step == Granularity.MINUTE
                    ? period
                    : key(periods.start(period).toInstant());
        }
        return step == Granularity.HOUR || (step == Granularity.DAY && periods.resolution() == Resolution.DAY)
                ? period
                : key(periods.date(period));
    }

    public boolean covers(int period) {
        return covered.contains(period);
    }

    public int key(Instant time) {
        return switch (step) {
            case MINUTE -> Periods.minuteAt(time.toEpochMilli());
            case HOUR -> hours().at(time.toEpochMilli());
            default -> key(LocalDate.ofInstant(time, zone));
        };
    }

    private Periods hours() {
        return new Periods(zone, Resolution.HOUR);
    }

    private int key(LocalDate date) {
        return switch (step) {
            case MINUTE, HOUR -> key(date.atStartOfDay(zone).toInstant());
            case DAY -> (int) date.toEpochDay();
            case WEEK -> Math.floorDiv((int) date.toEpochDay() + DAYS_SINCE_MONDAY, 7);
            case MONTH -> date.getYear() * 12 + date.getMonthValue() - 1;
            case YEAR -> date.getYear();
            case TOTAL -> 0;
        };
    }

    /** How many periods there are, without listing them. Hours may be out by one. */
    public long size() {
        return step == Granularity.HOUR
                ? Duration.between(start(), end()).toHours() + 1
                : (long) key(end()) - key(start()) + 1;
    }

    public int[] keys() {
        return IntStream.rangeClosed(key(start()), key(end()))
                .filter(key ->
                        step != Granularity.HOUR || key(hours().start(key).toInstant()) == key)
                .toArray();
    }

    /** The period in ISO 8601. An hour or minute carries its offset, which tells apart the two that a 25-hour day repeats. */
    public String label(int key) {
        return switch (step) {
            case MINUTE -> time(periods.start(key).toInstant());
            case HOUR -> time(hours().start(key).toInstant());
            case DAY -> LocalDate.ofEpochDay(key).toString();
            case WEEK -> week(LocalDate.ofEpochDay(7L * key).with(DayOfWeek.MONDAY));
            case MONTH -> YearMonth.of(key / 12, key % 12 + 1).toString();
            case YEAR -> Integer.toString(key);
            case TOTAL -> wholeDays ? range.toString() : time(start()) + "/" + time(end().plusMillis(1));
        };
    }

    /** To the minute, with the zone's offset. */
    public String time(Instant time) {
        return TIME.format(time.atZone(zone));
    }

    private static String week(LocalDate date) {
        int week = date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
        return date.get(IsoFields.WEEK_BASED_YEAR) + (week < 10 ? "-W0" : "-W") + week;
    }

    public Instant start() {
        return (wholeDays ? range.from().atStartOfDay(zone) : periods.start(covered.first())).toInstant();
    }

    /** The last millisecond of the range. */
    public Instant end() {
        return wholeDays
                ? range.to().plusDays(1).atStartOfDay(zone).toInstant().minusMillis(1)
                : periods.end(covered.last());
    }
}
