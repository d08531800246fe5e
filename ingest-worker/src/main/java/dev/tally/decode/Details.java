package dev.tally.decode;

import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.Limits;

/** Wording that several kinds of rejection share. */
final class Details {
    private Details() {}

    /** Makes a record's own text fit for one line of a log or terminal. */
    static String shorten(String text, int most) {
        String start = text.length() > most ? text.substring(0, most) + "..." : text;
        return start.replaceAll("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]", "?");
    }

    static Rejection tooDeep() {
        return new Rejection(Reason.OVER_LIMIT, "the record is nested over " + Limits.NESTING + " levels deep");
    }
}
