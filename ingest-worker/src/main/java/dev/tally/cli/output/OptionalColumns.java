package dev.tally.cli.output;

import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows without the columns of features that are switched off. */
public final class OptionalColumns implements Rows {
    private final int[] shown;
    private final Rows rows;

    public OptionalColumns(FormatOption format, PrintWriter out, List<String> columns, Set<String> hidden) {
        shown = IntStream.range(0, columns.size())
                .filter(column -> !hidden.contains(columns.get(column)))
                .toArray();
        rows = format.open(out, Arrays.stream(shown).mapToObj(columns::get).toArray(String[]::new));
    }

    @Override
    public void add(@Nullable Object... cells) {
        @Nullable Object[] kept = new Object[shown.length];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = cells[shown[i]];
        }
        rows.add(kept);
    }

    @Override
    public void close() {
        rows.close();
    }
}
