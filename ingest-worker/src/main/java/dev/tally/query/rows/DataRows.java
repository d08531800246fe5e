package dev.tally.query.rows;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rows for programs: CSV with a header, or a JSON object a line. */
public final class DataRows implements AutoCloseable {
    // Leading apostrophes count, so that an id that already has one stays apart from one that was given it.
    private static final Pattern FORMULA = Pattern.compile("'*+(?:[\\t\\r]|\\s*+(?!-\\d+\\z)[-=+@＝＋－＠])");

    private final JsonGenerator generator;
    private final List<String> columns;
    private final boolean csv;

    private DataRows(JsonFactory factory, Writer out, List<String> columns) {
        try {
            generator = factory.createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.columns = columns;
        csv = factory instanceof CsvFactory;
    }

    public static DataRows csv(Writer out, List<String> columns) {
        DataRows rows = new DataRows(new CsvFactory(), out, columns);
        rows.add(columns.toArray());
        return rows;
    }

    public static DataRows jsonLines(Writer out, List<String> columns) {
        JsonFactory factory = new JsonFactory().setRootValueSeparator("").setCharacterEscapes(new ControlEscapes());
        return new DataRows(factory, out, columns);
    }

    /** One cell for each column: a number, a boolean, null, or anything else as its text. */
    public void add(@Nullable Object... cells) {
        try {
            if (csv) {
                generator.writeStartArray();
                for (Object cell : cells) {
                    write(cell == null ? "" : cell);
                }
                generator.writeEndArray();
            } else {
                generator.writeStartObject();
                for (int i = 0; i < cells.length; i++) {
                    generator.writeFieldName(columns.get(i));
                    write(cells[i]);
                }
                generator.writeEndObject();
                generator.writeRaw('\n');
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write(@Nullable Object cell) throws IOException {
        if (cell == null || cell instanceof Number || cell instanceof Boolean) {
            generator.writeObject(cell);
        } else {
            generator.writeString(csv ? forSpreadsheet(cell.toString()) : cell.toString());
        }
    }

    /** Line breaks and tabs stay, since CSV quotes them. */
    private static String forSpreadsheet(String text) {
        boolean plain = text.isEmpty() || Character.isLetterOrDigit(text.charAt(0));
        return ControlCharacters.escape(!plain && FORMULA.matcher(text).lookingAt() ? "'" + text : text, "\t\r\n");
    }

    /** Removes the apostrophe that keeps a spreadsheet from running a CSV's cell. */
    public static String withoutFormulaGuard(String cell) {
        return cell.startsWith("'") && FORMULA.matcher(cell).lookingAt() ? cell.substring(1) : cell;
    }

    /** Leaves the output open. */
    @Override
    public void close() {
        try {
            generator.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** JSON itself escapes only the controls below the space. */
    private static final class ControlEscapes extends CharacterEscapes {
        private static final int DELETE = 0x7f;

        @Override
        public int[] getEscapeCodesForAscii() {
            int[] codes = standardAsciiEscapesForJSON();
            codes[DELETE] = ESCAPE_STANDARD;
            return codes;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int c) {
            return ControlCharacters.isControl(c) ? new SerializedString(ControlCharacters.escaped(c)) : null;
        }
    }
}
