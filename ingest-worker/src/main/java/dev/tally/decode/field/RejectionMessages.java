package dev.tally.decode.field;

import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.RecordLimits;

/** Wording that several kinds of rejection share. */
public final class RejectionMessages {
    public static final int CAUSE_CHARS = 200;

    private static final int EXPRESSION_CHARS = 300;

    private RejectionMessages() {}

    /** Makes a record's own text fit for one line of a log or terminal. */
    public static String shorten(String text, int most) {
        String start = text.length() > most ? text.substring(0, most) + "..." : text;
        return start.replaceAll("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]", "?");
    }

    /** The rest of Jackson's message gives places in its own stream, or names its own settings. */
    public static String ofJackson(String message) {
        return shorten(
                message.replaceFirst("(?s)( \\(for \\w+ starting at|: enable `| \\(not recognized as one).*", ""),
                CAUSE_CHARS);
    }

    public static Rejection incomparable(Cells cells, int cell, String role, CellLookup from) {
        String remedy = switch (cells.type(cell)) {
            case Cells.OBJECT -> "give the path of a field in it";
            case Cells.LIST -> "a path with [] goes through its items";
            default -> "give the path of a text, number or boolean";
        };
        return new Rejection(
                Reason.BAD_VALUE,
                "the " + role + " on " + from.name + " cannot compare " + cells.show(cell) + ": " + remedy);
    }

    /** An expression, on one line. */
    public static String quote(String expression) {
        return "`" + shorten(expression.replaceAll("\\s*\n\\s*", " "), EXPRESSION_CHARS) + "`";
    }

    public static Rejection tooManyIncrements() {
        return new Rejection(Reason.OVER_LIMIT, "the record adds to over " + RecordLimits.INCREMENTS + " counters");
    }

    public static Rejection tooLargeCounts(long count) {
        return new Rejection(
                Reason.OVER_LIMIT, "the count " + count + " takes the record's counts past " + RecordLimits.COUNT);
    }

    public static Rejection tooDeep() {
        return new Rejection(Reason.OVER_LIMIT, "the record is nested over " + RecordLimits.NESTING + " levels deep");
    }
}
