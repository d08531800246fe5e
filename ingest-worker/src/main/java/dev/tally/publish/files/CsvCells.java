package dev.tally.publish.files;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.tally.fault.TallyException;
import dev.tally.mapping.RecordLimits;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Divides CSV text into rows of cells. */
final class CsvCells implements Closeable {
    static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
    /** How much of a file decides its separator and header. */
    static final int HEAD_BYTES = 256 * 1024;
    /** The header may follow a title and some notes. */
    static final int HEAD_ROWS = 30;

    static final int MAX_COLUMNS = 20_000;

    private static final CsvFactory CSV = CsvFactory.builder()
            .enable(CsvParser.Feature.TRIM_SPACES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(RecordLimits.RECORD_BYTES)
                    .build())
            .build();

    private final CsvParser parser;
    private long line;

    CsvCells(Reader text, char separator, Quotes quotes) throws IOException {
        parser = CSV.createParser(text);
        CsvSchema schema = CsvSchema.emptySchema().withColumnSeparator(separator);
        parser.setSchema(quotes == Quotes.TEXT ? schema.withoutQuoteChar() : schema);
    }

    /** Null at the end. */
    @Nullable
    List<String> nextRow() throws IOException {
        if (parser.nextToken() == null) {
            return null;
        }
        List<String> cells = new ArrayList<>();
        long length = 0;
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
            if (cells.isEmpty()) {
                line = parser.currentTokenLocation().getLineNr();
            }
            cells.add(parser.getText());
            length += parser.getTextLength();
            if (cells.size() > MAX_COLUMNS || length > RecordLimits.RECORD_BYTES) {
                throw new TallyException("line " + line + " is over " + MAX_COLUMNS + " cells or "
                        + (RecordLimits.RECORD_BYTES >> 20) + " MiB");
            }
        }
        return cells;
    }

    /** Where the last row began. */
    long line() {
        return line;
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
