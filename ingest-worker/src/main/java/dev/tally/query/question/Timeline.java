package dev.tally.query.question;

import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.time.temporal.IsoFields;
import java.util.stream.IntStream;

/** Cuts a range into the periods of a step, each known by a key that rises with time. */
public record Timeline(Periods periods, Granularity step, DateRange range) {
    private static final DateTimeFormatter HOUR = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mmXXXXX");
    /** The epoch began on a Thursday. */
    private static final int DAYS_SINCE_MONDAY = 3;

    public Timeline {
        if (step == Granularity.HOUR && periods.resolution() != Resolution.HOUR) {
            throw new BadParameterException("step", "cannot be hour, since this store's resolution is day");
        }
    }

    /** The key under which one of the store's periods is summed. */
    public int key(int period) {
        return step == Granularity.HOUR || (step == Granularity.DAY && periods.resolution() == Resolution.DAY)
                ? period
                : key(periods.date(period));
    }

    public boolean covers(int period) {
        return period >= periods.first(range.from()) && period <= periods.last(range.to());
    }

    public int key(Instant time) {
        return key(periods.at(time.toEpochMilli()));
    }

    private int key(LocalDate date) {
        return switch (step) {
            case HOUR -> periods.first(date);
            case DAY -> (int) date.toEpochDay();
            case WEEK -> Math.floorDiv((int) date.toEpochDay() + DAYS_SINCE_MONDAY, 7);
            case MONTH -> date.getYear() * 12 + date.getMonthValue() - 1;
            case YEAR -> date.getYear();
            case TOTAL -> 0;
        };
    }

    /** How many periods there are, without listing them. Hours may be out by a change of the clocks. */
    public long size() {
        return step == Granularity.HOUR ? 24 * range.days() : key(range.to()) - key(range.from()) + 1L;
    }

    public int[] keys() {
        if (step != Granularity.HOUR) {
            return IntStream.rangeClosed(key(range.from()), key(range.to())).toArray();
        }
        return IntStream.rangeClosed(periods.first(range.from()), periods.last(range.to()))
                .filter(hour -> key(periods.start(hour).toInstant()) == hour)
                .toArray();
    }

    /** The period in ISO 8601. An hour carries its offset, which tells apart the two that a 25-hour day repeats. */
    public String label(int key) {
        return switch (step) {
            case HOUR -> HOUR.format(periods.start(key));
            case DAY -> LocalDate.ofEpochDay(key).toString();
            case WEEK -> week(LocalDate.ofEpochDay(7L * key).with(DayOfWeek.MONDAY));
            case MONTH -> YearMonth.of(key / 12, key % 12 + 1).toString();
            case YEAR -> Integer.toString(key);
            case TOTAL -> range.toString();
        };
    }

    private static String week(LocalDate date) {
        int week = date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
        return date.get(IsoFields.WEEK_BASED_YEAR) + (week < 10 ? "-W0" : "-W") + week;
    }

    public Instant start() {
        return range.from().atStartOfDay(periods.zone()).toInstant();
    }

    /** The last millisecond of the range. */
    public Instant end() {
        return range.to().plusDays(1).atStartOfDay(periods.zone()).toInstant().minusMillis(1);
    }
}
