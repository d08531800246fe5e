package dev.tally.decode.field;

import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.ValueSource;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the cell of the first of some sources that has a value. */
public final class CellLookup {
    public static final int NONE = -1;

    /** The sources as messages name them. */
    public final String name;

    private final ValueSource.Origin origin;
    private final boolean readsKey;
    private final int level;
    private final int offset;
    private final String header;
    private final byte[] constant;
    private final @Nullable Long wholeConstant;
    private final @Nullable ComputedValue computed;
    private final @Nullable CellLookup otherwise;

    /** For a source that is no expression. */
    public CellLookup(ValueSource source, Field root) {
        this(List.of(source), root, expression -> {
            throw new IllegalArgumentException(expression);
        });
    }

    /** There must be at least one source. */
    CellLookup(List<ValueSource> sources, Field root, Function<String, ComputedValue> compiler) {
        ValueSource source = sources.get(0);
        name = sources.stream()
                .filter(named -> named.equals(source)
                        || named.origin() == ValueSource.Origin.FIELD
                        || named.origin() == ValueSource.Origin.EXPRESSION)
                .map(named -> named.origin() == ValueSource.Origin.EXPRESSION
                        ? RejectionMessages.quote(named.text())
                        : named.text())
                .collect(Collectors.joining(" or "));
        origin = source.origin();
        readsKey = sources.stream().anyMatch(any -> any.origin() == ValueSource.Origin.KEY);
        Field field = root.descend(source.steps());
        level = field.level;
        computed = origin == ValueSource.Origin.EXPRESSION ? compiler.apply(source.text()) : null;
        offset = origin == ValueSource.Origin.FIELD ? field.cell : computed != null ? computed.cell() : root.addCell();
        header = origin == ValueSource.Origin.HEADER ? source.header() : "";
        constant = source.text().getBytes(StandardCharsets.UTF_8);
        wholeConstant = source.text().matches("0|-?[1-9]\\d{0,17}") ? Long.valueOf(source.text()) : null;
        otherwise = sources.size() > 1 ? new CellLookup(sources.subList(1, sources.size()), root, compiler) : null;
    }

    /** The first source's cell, whether or not it has a value. */
    public int firstCell(int[] rows) {
        return rows[level] + offset;
    }

    /** {@code rows} holds the current rows at each level of lists. */
    public int find(Cells cells, int[] rows, RawRecord record) throws Rejection {
        int cell = rows[level] + offset;
        return cells.type(cell) != Cells.ABSENT ? cell : findFallback(cells, rows, record);
    }

    private int findFallback(Cells cells, int[] rows, RawRecord record) throws Rejection {
        int cell = findReadable(cells, rows, record);
        if (readsKey && isBinary(record.key())) {
            for (CellLookup next = this;
                    next != null && rows[next.level] + next.offset != cell;
                    next = next.otherwise) {
                if (next.origin == ValueSource.Origin.KEY) {
                    throw new Rejection(Reason.BAD_VALUE, "the record's key is binary, and $key reads only text");
                }
            }
        }
        return cell;
    }

    /** For a value that a count does not depend on: a source that cannot be read has none. Only an expression throws. */
    public int findReadable(Cells cells, int[] rows, RawRecord record) throws Rejection {
        for (CellLookup next = this; next != null; next = next.otherwise) {
            int cell = rows[next.level] + next.offset;
            if (next.origin != ValueSource.Origin.FIELD && cells.type(cell) == Cells.ABSENT) {
                next.fill(cells, cell, record);
            }
            if (cells.type(cell) != Cells.ABSENT) {
                return cell;
            }
        }
        return NONE;
    }

    /** The cell that was found, unless it holds a placeholder: then that of the next source with a real value. */
    public int skipPlaceholders(int found, Cells cells, int[] rows, RawRecord record) throws Rejection {
        int cell = found;
        for (CellLookup next = otherwise;
                cell != NONE && Placeholders.isPlaceholder(cells, cell);
                next = next.otherwise) {
            if (next == null) {
                return NONE;
            }
            cell = next.findReadable(cells, rows, record);
        }
        return cell;
    }

    public int require(String role, Cells cells, int[] rows, RawRecord record) throws Rejection {
        int cell = find(cells, rows, record);
        if (cell == NONE) {
            throw missing(role);
        }
        return cell;
    }

    public Rejection missing(String role) {
        return new Rejection(Reason.MISSING_FIELD, "no " + role + " at " + name + " (the mapping's " + role + ")");
    }

    private void fill(Cells cells, int cell, RawRecord record) throws Rejection {
        switch (origin) {
            case EXPRESSION -> Objects.requireNonNull(computed).compute(cells, record);
            case TIMESTAMP ->
                cells.set(cell, record.timestamp() < 0 ? Cells.ABSENT : Cells.INSTANT, record.timestamp());
            case KEY -> fillFromKey(cells, cell, record.key());
            case HEADER -> {
                byte[] value = record.header(header);
                if (value != null) {
                    cells.setText(cell, value, 0, value.length);
                }
            }
            default -> {
                if (wholeConstant != null) {
                    cells.set(cell, Cells.WHOLE, wholeConstant);
                } else {
                    cells.setText(cell, constant, 0, constant.length);
                }
            }
        }
    }

    private static void fillFromKey(Cells cells, int cell, @Nullable ByteBuffer key) {
        if (key != null && key.hasRemaining() && !isBinary(key)) {
            cells.setText(cell, key.array(), key.arrayOffset() + key.position(), key.remaining());
        }
    }

    // Binary numbers and framed Avro begin so, and would often pass for UTF-8.
    private static boolean isBinary(@Nullable ByteBuffer key) {
        return key != null && key.hasRemaining() && key.get(key.position()) == 0;
    }
}
