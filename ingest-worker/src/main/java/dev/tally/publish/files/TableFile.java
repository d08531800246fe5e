package dev.tally.publish.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.event.Rejection;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.mapping.LookupTable;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a lookup table from CSV: a header, then a key and a value in each row. */
public final class TableFile {
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d[\\d.,]*");
    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final Pattern LINE_BREAK = Pattern.compile("[\r\n]");

    private final LookupTable.Builder table = new LookupTable.Builder();
    private final CsvCells rows;
    private final Layout layout;

    /**
     * Where the table lies in its file.
     *
     * @param above the row before the header
     * @param columns those that the header names
     * @param fitting how many of the first rows have cells in those columns
     */
    private record Layout(
            char separator,
            int headerRow,
            List<String> above,
            List<String> header,
            List<Integer> columns,
            long fitting) {}

    private TableFile(BufferedInputStream in) throws IOException {
        in.mark(CsvCells.HEAD_BYTES);
        String head = new String(in.readNBytes(CsvCells.HEAD_BYTES), StandardCharsets.UTF_8);
        in.reset();
        Layout best = null;
        for (char separator : CsvCells.SEPARATORS) {
            Layout tried = layout(head, separator);
            best = tried != null && (best == null || tried.fitting() > best.fitting()) ? tried : best;
        }
        if (best == null) {
            throw new SettingException("must be CSV with a header and two columns, a key and a value");
        }
        if (best.columns().size() > 2) {
            throw new SettingException("has " + best.columns().size()
                    + " columns: a table has two, a key and a value, so make one for each further column");
        }
        if (best.headerRow() > 0
                && best.above().size() == best.header().size()
                && filled(best.above()).stream().anyMatch(column -> column > 0)) {
            throw new SettingException("needs a header that names exactly its two columns, a key and a value");
        }
        layout = best;
        rows = new CsvCells(
                new InputStreamReader(in, StandardCharsets.UTF_8.newDecoder()), best.separator(), Quotes.ENCLOSE);
    }

    /** Throws a SettingException that names the file, and the line if there is one at fault. */
    public static LookupTable read(Path file) {
        try (EventFile text = new EventFile(file.toString(), InputStream.nullInputStream())) {
            return text.read((in, gzipped) -> {
                try {
                    return new TableFile(in).readRows();
                } catch (TallyException e) {
                    throw new SettingException(file + " " + e.getMessage(), e);
                }
            });
        } catch (TallyException e) {
            throw new SettingException(String.valueOf(e.getMessage()), e);
        }
    }

    /** The header is the first row that is as wide as most rows are. A title or a note is narrower or wider. */
    private static @Nullable Layout layout(String head, char separator) throws IOException {
        List<List<String>> first = new ArrayList<>();
        try (CsvCells trial = new CsvCells(new StringReader(head), separator, Quotes.ENCLOSE)) {
            for (var row = trial.nextRow();
                    row != null && first.size() < 3 * CsvCells.HEAD_ROWS;
                    row = trial.nextRow()) {
                first.add(row);
            }
        } catch (JsonProcessingException e) {
            // With the wrong separator, quotes are out of place.
        }
        Layout best = null;
        for (int i = 0; i < Math.min(first.size(), CsvCells.HEAD_ROWS); i++) {
            List<Integer> columns = filled(first.get(i));
            long fitting = first.stream()
                    .skip(i)
                    .filter(row -> filled(row).equals(columns))
                    .count();
            if (columns.size() >= 2 && (best == null || fitting > best.fitting())) {
                best = new Layout(separator, i, i == 0 ? List.of() : first.get(i - 1), first.get(i), columns, fitting);
            }
        }
        return best;
    }

    private static List<Integer> filled(List<String> row) {
        return IntStream.range(0, row.size())
                .filter(column -> !row.get(column).isBlank())
                .boxed()
                .toList();
    }

    private LookupTable readRows() throws IOException {
        try {
            for (int i = 0; i <= layout.headerRow(); i++) {
                rows.nextRow();
            }
            boolean first = true;
            for (List<String> row = rows.nextRow(); row != null; row = rows.nextRow()) {
                if (!filled(row).isEmpty() && !row.equals(layout.header())) {
                    if (first) {
                        requireHeader(row);
                    }
                    first = false;
                    add(row);
                }
            }
            return table.build();
        } catch (JsonProcessingException e) {
            throw new SettingException(
                    "breaks off at or after line " + rows.line() + ": " + e.getOriginalMessage() + "; mend the quotes",
                    e);
        }
    }

    /** Without a header, the first key would be lost unnoticed. */
    private void requireHeader(List<String> firstRow) {
        String name = cell(layout.header(), 0);
        String key = cell(firstRow, 0);
        boolean alike = !name.equals(key)
                && DIGITS.matcher(name)
                        .replaceAll("0")
                        .equals(DIGITS.matcher(key).replaceAll("0"));
        if (alike || (NUMBER.matcher(name).matches() && NUMBER.matcher(key).matches())) {
            throw new SettingException(
                    "begins with the key " + shown(name) + ": put a header above it, such as key,value");
        }
    }

    private String cell(List<String> row, int index) {
        int column = layout.columns().get(index);
        return column < row.size() ? row.get(column).strip() : "";
    }

    private void add(List<String> row) {
        try {
            if (!layout.columns().containsAll(filled(row))) {
                throw new SettingException("has more than two cells; a cell that holds the separator needs quotes");
            }
            if (row.size() <= layout.columns().get(1)) {
                throw new SettingException("has one cell, and a row needs a key and a value");
            }
            String key = checked(cell(row, 0));
            if (key.isEmpty()) {
                throw new SettingException("has a value without a key");
            }
            key = SpreadsheetIds.restored(key, "the key", "put a letter before it");
            String value = SpreadsheetIds.restored(checked(cell(row, 1)), "the value", "write it with four decimals");
            String earlier = table.add(key, value);
            if (earlier != null && !earlier.equals(value)) {
                throw new SettingException("gives the key " + shown(key) + " the value " + shown(value)
                        + ", and an earlier line gives it " + shown(earlier));
            }
        } catch (SettingException e) {
            throw new SettingException("line " + rows.line() + " " + e.getMessage(), e);
        } catch (Rejection e) {
            throw new SettingException("line " + rows.line() + ": " + e.detail(), e);
        }
    }

    private static String checked(String cell) {
        if (LINE_BREAK.matcher(cell).find()) {
            throw new SettingException("has a quote that takes in the lines below it");
        }
        if (CsvHeader.isSpreadsheetError(cell)) {
            throw new SettingException("holds the spreadsheet's error " + cell);
        }
        return cell;
    }

    private static String shown(String cell) {
        return '"' + RejectionMessages.shorten(cell, 60) + '"';
    }
}
