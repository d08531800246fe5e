package dev.tally.cli.output;

import dev.tally.query.rows.DataRows;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --format} of reading commands, as a mixin. */
public final class FormatOption {
    enum Format {
        TABLE,
        CSV,
        JSONL
    }

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(Format.values())
                    .map(format -> format.name().toLowerCase(Locale.ROOT))
                    .iterator();
        }
    }

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            completionCandidates = Names.class,
            description = "table, csv or jsonl. Default: table")
    private Format format = Format.TABLE;

    public boolean isTable() {
        return format == Format.TABLE;
    }

    public Rows open(PrintWriter out, String... columns) {
        return switch (format) {
            case TABLE -> new TableRows(out, List.of(columns));
            case CSV -> asRows(DataRows.csv(out, List.of(columns)));
            case JSONL -> asRows(DataRows.jsonLines(out, List.of(columns)));
        };
    }

    private static Rows asRows(DataRows data) {
        return new Rows() {
            @Override
            public void add(@Nullable Object... cells) {
                data.add(cells);
            }

            @Override
            public void close() {
                data.close();
            }
        };
    }
}
