package dev.tally.decode.expression;

import dev.tally.decode.expression.function.ExpressionFailure;
import dev.tally.decode.expression.function.RegexFunctions;
import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.Cells;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * A fast path for a pattern on a URL: java.util.regex, run on the record's own bytes, makes no object and is many times
 * as fast as RE2. It is used only where the two agree: on printable ASCII, with a small part of the syntax. It gives up
 * once it has backtracked too long, and RE2 then answers in linear time.
 */
final class SimplePattern implements CharSequence {
    private static final String ESCAPE = "\\\\[dDwWsS!-/:-@\\[-`{-~]";
    private static final String CLASS =
            "\\[\\^?+(?:[0-9]-[0-9]|[a-z]-[a-z]|[A-Z]-[A-Z]|[ -~&&[^\\[\\]\\\\&-]]|&(?!&)|" + ESCAPE + ")++-?+]";
    private static final String ATOM = "(?:[ -~&&[^\\\\\\[\\]{}()*+?|^$]]|" + ESCAPE + "|" + CLASS + ")";
    /** A group may be optional but not repeated, as the two differ on empty turns. */
    private static final Pattern SYNTAX = Pattern.compile("(?:\\(\\?i\\))?+(?:" + ATOM
            + "(?:(?:[*+?]|\\{[1-9]?\\d(?:,(?:[1-9]?\\d)?)?})\\??+)?+|\\((?:\\?:)?+|\\)\\??+|[|^$])*+");

    /** With these, RE2 would stay within the cost limit too, so the result is the same on either path. */
    private static final int MAX_TEXT_BYTES = 2_048;

    private static final int MAX_PROGRAM_SIZE = 2_000;
    /** Backtracking among empty groups reads no character, so only their number bounds it. */
    private static final int MAX_GROUPS = 6;

    private static final int READS_A_BYTE = 32;

    private enum Outcome {
        FOUND,
        NOT_FOUND,
        UNDECIDED
    }

    private final Matcher matcher;
    private final boolean extracts;
    private byte[] bytes = {};
    private int start;
    private int length;
    private int readsLeft;

    private SimplePattern(Pattern pattern, boolean extracts) {
        matcher = pattern.matcher("");
        this.extracts = extracts;
    }

    /** For a call of the function with this literal, which if it is a pattern is valid RE2. Null if it is not simple. */
    static @Nullable SimplePattern of(String function, String literal) {
        String quoted = literal.replaceAll("\\p{Punct}", "\\\\$0");
        String regex = switch (function) {
            case "startsWith" -> "^" + quoted;
            case "endsWith" -> quoted + "$";
            case "contains" -> quoted;
            default -> literal;
        };
        if (regex.length() > MAX_PROGRAM_SIZE
                || !SYNTAX.matcher(regex).matches()
                || regex.chars().filter(c -> c == '(').count() > MAX_GROUPS
                || com.google.re2j.Pattern.compile(regex).programSize() > MAX_PROGRAM_SIZE) {
            return null;
        }
        try {
            return new SimplePattern(Pattern.compile(regex), function.equals(RegexFunctions.EXTRACT));
        } catch (PatternSyntaxException e) {
            return null;
        }
    }

    /** Null if it cannot tell, or is for extracting. */
    @Nullable
    TermResult matches(Cells cells, int subject) {
        Outcome outcome = extracts ? Outcome.UNDECIDED : find(cells, subject);
        return outcome == Outcome.UNDECIDED ? null : outcome == Outcome.FOUND ? TermResult.TRUE : TermResult.FALSE;
    }

    /** Returns whether it has filled the target cell. */
    boolean extract(Cells cells, int subject, int target) {
        Outcome outcome = extracts ? find(cells, subject) : Outcome.UNDECIDED;
        if (outcome == Outcome.UNDECIDED) {
            return false;
        }
        int group = matcher.groupCount();
        if (outcome == Outcome.FOUND && matcher.end(group) > matcher.start(group)) {
            cells.set(
                    target,
                    Cells.TEXT,
                    Cells.range(start + matcher.start(group), matcher.end(group) - matcher.start(group)));
        } else {
            cells.set(target, Cells.ABSENT, 0);
        }
        return true;
    }

    private Outcome find(Cells cells, int subject) {
        if (subject == CellLookup.NONE
                || cells.type(subject) != Cells.TEXT
                || Cells.length(cells.value(subject)) > MAX_TEXT_BYTES) {
            return Outcome.UNDECIDED;
        }
        byte[] text = cells.text();
        start = Cells.start(cells.value(subject));
        length = Cells.length(cells.value(subject));
        int belowSpace = 0;
        for (int i = start, end = start + length; i < end; i++) {
            belowSpace |= text[i] - ' ';
        }
        // Bytes are signed, so this covers all that is not ASCII too.
        if (belowSpace < 0) {
            return Outcome.UNDECIDED;
        }
        bytes = text;
        readsLeft = READS_A_BYTE * (length + 1);
        try {
            return matcher.reset(this).find() ? Outcome.FOUND : Outcome.NOT_FOUND;
        } catch (ExpressionFailure gaveUp) {
            return Outcome.UNDECIDED;
        }
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public char charAt(int index) {
        if (--readsLeft < 0) {
            throw new ExpressionFailure("the pattern backtracks too long");
        }
        return (char) bytes[start + index];
    }

    @Override
    public CharSequence subSequence(int from, int to) {
        return toString().substring(from, to);
    }

    @Override
    public String toString() {
        return new String(bytes, start, length, StandardCharsets.US_ASCII);
    }
}
