package dev.tally.query.question;

import java.util.Locale;

/** The calendar period that one count covers. Weeks are ISO weeks, and {@code TOTAL} is the whole range. */
public enum Granularity {
    MINUTE,
    HOUR,
    DAY,
    WEEK,
    MONTH,
    YEAR,
    TOTAL;

    public static Granularity parse(String text) {
        try {
            return valueOf(text.strip().toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException e) {
            throw new BadParameterException("step", "must be minute, hour, day, week, month, year or total");
        }
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
