package dev.tally.benchmarks.report;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Markdown table on standard output, printed a row at a time or kept as text. */
public final class Table {
    private Table() {}

    public static String header(String... names) {
        return row((Object[]) names) + "|" + "---|".repeat(names.length) + "\n";
    }

    /** Decimals get about three significant digits, and one that is not finite is left blank. */
    public static String row(Object... cells) {
        return Stream.of(cells).map(Table::text).collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    public static String text(Object cell) {
        if (cell instanceof Double number) {
            int decimals = number >= 100 ? 0 : number >= 10 ? 1 : number >= 0.1 ? 2 : 3;
            return Double.isFinite(number) ? String.format(Locale.ROOT, "%,." + decimals + "f", number) : "";
        }
        return cell instanceof Number whole ? String.format(Locale.ROOT, "%,d", whole.longValue()) : cell.toString();
    }
}
