package dev.tally.store.format;

import dev.tally.event.Series;
import java.time.LocalDate;
import java.time.YearMonth;

/**
 * Whose visitors a sketch holds.
 *
 * @param entity empty for a shard's part of the whole site
 * @param day of the month, or 0 for all of it
 */
public record SketchName(String entity, Series series, YearMonth month, int day) {
    /** Takes a date as 20270104, or as 20270100 for a month. */
    public static LocalDate firstDayOf(int date) {
        return KeyNames.month(date / 100).atDay(Math.max(1, date % 100));
    }

    /** As {@link #firstDayOf} takes it. */
    public int date() {
        return KeyNames.number(month) * 100 + day;
    }

    public LocalDate firstDay() {
        return month.atDay(Math.max(1, day));
    }

    public LocalDate lastDay() {
        return day == 0 ? month.atEndOfMonth() : month.atDay(day);
    }

    public boolean isWithin(LocalDate from, LocalDate to) {
        return !firstDay().isBefore(from) && !lastDay().isAfter(to);
    }

    /** The day or the month, in ISO 8601. */
    public String period() {
        return day == 0 ? month.toString() : firstDay().toString();
    }
}
