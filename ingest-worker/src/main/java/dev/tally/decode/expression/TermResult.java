package dev.tally.decode.expression;

import dev.cel.common.values.CelByteString;
import dev.tally.decode.expression.function.ExpressionFailure;
import dev.tally.decode.expression.function.Values;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.event.Rejection;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a term gave, in a form that goes into cells without making an object. */
final class TermResult {
    private static final byte[] NO_TEXT = {};
    private static final TermResult[] NO_ITEMS = {};
    private static final int OVERHEAD_BYTES = 64;

    static final TermResult TRUE = plain(Cells.BOOLEAN, 1);
    static final TermResult FALSE = plain(Cells.BOOLEAN, 0);
    private static final TermResult MISSING = plain(Cells.ABSENT, 0);

    private final byte type;
    private final long value;
    private final byte[] text;
    private final TermResult[] items;
    private final @Nullable ExpressionFailure failure;

    private TermResult(byte type, long value, byte[] text, TermResult[] items, @Nullable ExpressionFailure failure) {
        this.type = type;
        this.value = value;
        this.text = text;
        this.items = items;
        this.failure = failure;
    }

    private static TermResult plain(byte type, long value) {
        return new TermResult(type, value, NO_TEXT, NO_ITEMS, null);
    }

    private static TermResult text(byte[] text) {
        return new TermResult(Cells.TEXT, 0, text, NO_ITEMS, null);
    }

    static TermResult failed(ExpressionFailure failure) {
        return new TermResult(Cells.ABSENT, 0, NO_TEXT, NO_ITEMS, failure);
    }

    /** The missing items of a list are left out. */
    static TermResult of(@Nullable Object value) {
        if (value == null || Values.isMissing(value)) {
            return MISSING;
        } else if (value instanceof Optional<?> optional) {
            return of(optional.orElse(null));
        } else if (value instanceof Boolean truth) {
            return truth ? TRUE : FALSE;
        } else if (value instanceof Long number) {
            return plain(Cells.WHOLE, number);
        } else if (value instanceof Double number) {
            return plain(Cells.FRACTION, Double.doubleToLongBits(number));
        } else if (value instanceof Instant time) {
            return plain(Cells.INSTANT, time.toEpochMilli());
        } else if (value instanceof CelByteString bytes) {
            return text(bytes.toByteArray());
        } else if (value instanceof List<?> list) {
            return new TermResult(
                    Cells.LIST,
                    0,
                    NO_TEXT,
                    list.stream()
                            .map(TermResult::of)
                            .filter(item -> item != MISSING)
                            .toArray(TermResult[]::new),
                    null);
        } else if (value instanceof String || value instanceof Number) {
            if (value.toString().codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
                throw new ExpressionFailure("its text holds half of a surrogate pair");
            }
            return text(value.toString().getBytes(StandardCharsets.UTF_8));
        }
        return plain(Cells.OBJECT, 0);
    }

    /** Roughly the heap that it holds. */
    int bytes() {
        int bytes = OVERHEAD_BYTES
                + text.length
                + (failure == null
                        ? 0
                        : 2 * String.valueOf(failure.getMessage()).length());
        for (TermResult item : items) {
            bytes += item.bytes();
        }
        return bytes;
    }

    void writeTo(Cells cells, int cell, Field listItem) throws Rejection {
        if (failure != null) {
            throw failure;
        }
        switch (type) {
            case Cells.TEXT -> cells.setText(cell, text, 0, text.length);
            case Cells.FRACTION -> cells.setNumber(cell, Double.longBitsToDouble(value));
            case Cells.LIST -> {
                cells.startList(cell);
                int row = cell;
                for (TermResult item : items) {
                    row = cells.addItem(row, listItem);
                    item.writeTo(cells, row + listItem.cell, listItem);
                }
            }
            default -> cells.set(cell, type, value);
        }
    }
}
