package dev.tally.decode.field;

import java.util.List;

/** What databases, languages and spreadsheets write where a value is missing. A change needs a new mapping version. */
final class Placeholders {
    private static final List<String> WORDS = List.of(
            "",
            "-",
            "--",
            "?",
            "-1",
            "\\n",
            "null",
            "(null)",
            "<null>",
            "[null]",
            "nil",
            "<nil>",
            "none",
            "undefined",
            "nan",
            "na",
            "n/a",
            "#n/a",
            "<na>",
            "unknown",
            "(not set)",
            "[object object]",
            "00000000-0000-0000-0000-000000000000");

    /** Most ids are ruled out by their length or their first byte. */
    private static final String[][] BY_LENGTH = new String[37][];

    static {
        for (int length = 0; length < BY_LENGTH.length; length++) {
            int wanted = length;
            BY_LENGTH[length] =
                    WORDS.stream().filter(word -> word.length() == wanted).toArray(String[]::new);
        }
    }

    private Placeholders() {}

    /** In any case, and with any spaces around it. */
    static boolean isPlaceholder(Cells cells, int cell) {
        if (cells.type(cell) != Cells.TEXT) {
            return cells.type(cell) == Cells.WHOLE && cells.value(cell) == -1;
        }
        long range = cells.trim(cells.value(cell));
        if (Cells.length(range) < BY_LENGTH.length) {
            for (String word : BY_LENGTH[Cells.length(range)]) {
                if (cells.equalsIgnoreCase(range, word)) {
                    return true;
                }
            }
        }
        return false;
    }
}
