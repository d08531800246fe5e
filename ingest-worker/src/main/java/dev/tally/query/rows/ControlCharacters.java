package dev.tally.query.rows;

/** Spells out the characters of a user's text that could act on whatever shows it. */
public final class ControlCharacters {
    private ControlCharacters() {}

    /** Controls, line separators and the marks that reorder a line. */
    static boolean isControl(int c) {
        return Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    }

    static String escaped(int c) {
        return String.format("\\u%04x", c);
    }

    public static String escape(String text, String kept) {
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
