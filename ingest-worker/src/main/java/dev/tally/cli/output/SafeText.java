package dev.tally.cli.output;

import java.util.regex.Pattern;

/** Keeps a user's text from acting on the terminal or spreadsheet that shows it. */
public final class SafeText {
    // Leading apostrophes count, so that an id that already has one stays apart from one that was given it.
    private static final Pattern FORMULA = Pattern.compile("'*+(?:[\\t\\r]|\\s*+(?!-\\d+\\z)[-=+@＝＋－＠])");

    private SafeText() {}

    public static String forTerminal(String text) {
        return escape(text, "");
    }

    /** Line breaks and tabs stay, since CSV quotes them. */
    static String forSpreadsheet(String text) {
        boolean plain = text.isEmpty() || Character.isLetterOrDigit(text.charAt(0));
        return escape(!plain && FORMULA.matcher(text).lookingAt() ? "'" + text : text, "\t\r\n");
    }

    /** Controls, line separators and the marks that reorder a line. */
    static boolean isControl(int c) {
        return Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    }

    static String escaped(int c) {
        return String.format("\\u%04x", c);
    }

    private static String escape(String text, String kept) {
        StringBuilder safe = null;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (isControl(c) && kept.indexOf(c) < 0) {
                safe = safe == null ? new StringBuilder().append(text, 0, i) : safe;
                safe.append(escaped(c));
            } else if (safe != null) {
                safe.append(c);
            }
        }
        return safe == null ? text : safe.toString();
    }
}
