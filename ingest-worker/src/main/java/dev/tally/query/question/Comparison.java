package dev.tally.query.question;

import java.util.Locale;

/** Which earlier range a question compares with, if it does. */
public enum Comparison {
    /** As long a range just before. */
    PREVIOUS,
    /** The same dates a year earlier. */
    YEAR;

    static Comparison parse(String text) {
        try {
            return valueOf(text.strip().toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException e) {
            throw new BadParameterException("compare-to", "must be previous or year");
        }
    }
}
