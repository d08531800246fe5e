package dev.tally.http.api;

import dev.tally.query.rows.DataRows;
import java.io.Writer;
import java.util.List;
import java.util.Locale;

/** The values of {@code format} that give rows. */
enum RowFormat {
    CSV("text/csv; charset=utf-8"),
    JSONL("application/x-ndjson");

    final String contentType;

    RowFormat(String contentType) {
        this.contentType = contentType;
    }

    DataRows open(Writer out, List<String> columns) {
        return this == CSV ? DataRows.csv(out, columns) : DataRows.jsonLines(out, columns);
    }

    String extension() {
        return name().toLowerCase(Locale.ROOT);
    }
}
