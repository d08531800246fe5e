package dev.tally.decode;

import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.Limits;

/** Wording that several kinds of rejection share. */
final class Details {
    static final int CAUSE_CHARS = 200;

    private Details() {}

    /** Makes a record's own text fit for one line of a log or terminal. */
    static String shorten(String text, int most) {
        String start = text.length() > most ? text.substring(0, most) + "..." : text;
        return start.replaceAll("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]", "?");
    }

    /** The rest of Jackson's message gives places in its own stream, or names its own settings. */
    static String ofJackson(String message) {
        return shorten(
                message.replaceFirst("(?s)( \\(for \\w+ starting at|: enable `| \\(not recognized as one).*", ""),
                CAUSE_CHARS);
    }

    static Rejection incomparable(Cells cells, int cell, String role, Lookup from) {
        String remedy = switch (cells.type(cell)) {
            case Cells.OBJECT -> "give the path of a field in it";
            case Cells.LIST -> "a path with [] goes through its items";
            default -> "give the path of a text, number or boolean";
        };
        return new Rejection(
                Reason.BAD_VALUE,
                "the " + role + " on " + from.name + " cannot compare " + cells.show(cell) + ": " + remedy);
    }

    static Rejection tooManyIncrements() {
        return new Rejection(Reason.OVER_LIMIT, "the record adds to over " + Limits.INCREMENTS + " counters");
    }

    static Rejection tooLargeCounts(long count) {
        return new Rejection(
                Reason.OVER_LIMIT, "the count " + count + " takes the record's counts past " + Limits.COUNT);
    }

    static Rejection tooDeep() {
        return new Rejection(Reason.OVER_LIMIT, "the record is nested over " + Limits.NESTING + " levels deep");
    }
}
