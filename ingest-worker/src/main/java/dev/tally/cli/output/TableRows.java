package dev.tally.cli.output;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Rows in aligned columns, with numbers to the right. The first rows set the widths, and later ones can widen them. */
final class TableRows implements Rows {
    private static final int ROWS_HELD = 1_000;
    // One long id should not push every other row apart.
    private static final int MAX_WIDTH = 60;

    private final PrintWriter out;
    private final List<String[]> held = new ArrayList<>();
    private final int[] widths;
    private final boolean[] numeric;
    private boolean hasRows;

    TableRows(PrintWriter out, List<String> columns) {
        this.out = out;
        String[] headings = columns.stream()
                .map(name -> name.replaceAll("([a-z])([A-Z])", "$1_$2").toUpperCase(Locale.ROOT))
                .toArray(String[]::new);
        widths = Arrays.stream(headings).mapToInt(String::length).toArray();
        numeric = new boolean[columns.size()];
        held.add(headings);
    }

    @Override
    public void add(@Nullable Object... cells) {
        String[] texts = new String[cells.length];
        for (int i = 0; i < cells.length; i++) {
            Object cell = cells[i];
            texts[i] = cell == null ? "-" : SafeText.forTerminal(cell.toString());
            widths[i] = Math.max(widths[i], Math.min(MAX_WIDTH, width(texts[i])));
            numeric[i] |= cell instanceof Number;
        }
        hasRows = true;
        held.add(texts);
        if (held.size() > ROWS_HELD) {
            printHeld();
        }
    }

    @Override
    public void close() {
        if (hasRows) {
            printHeld();
        }
        out.flush();
    }

    private void printHeld() {
        for (String[] texts : held) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < texts.length; i++) {
                String padding = " ".repeat(Math.max(0, widths[i] - width(texts[i])));
                line.append(i == 0 ? "" : "  ")
                        .append(numeric[i] ? padding : "")
                        .append(texts[i]);
                line.append(numeric[i] || i == texts.length - 1 ? "" : padding);
            }
            out.append(line).append('\n');
        }
        held.clear();
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
