package dev.tally.decode.expression;

import dev.cel.common.values.CelByteString;
import dev.tally.decode.expression.function.Values;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns cells into the values that CEL works on. */
final class CellValues {
    private CellValues() {}

    /** A list or object needs its field, which must have been kept whole. */
    static Object read(Cells cells, int cell, @Nullable Field field) {
        return switch (cells.type(cell)) {
            case Cells.TEXT -> text(cells, cell);
            case Cells.WHOLE -> cells.value(cell);
            case Cells.FRACTION -> cells.fraction(cell);
            case Cells.BOOLEAN -> cells.value(cell) != 0;
            case Cells.INSTANT -> Instant.ofEpochMilli(cells.value(cell));
            case Cells.LOCAL_TIME -> localTime(cells.value(cell));
            case Cells.LIST -> list(cells, cell, Objects.requireNonNull(Objects.requireNonNull(field).item));
            case Cells.OBJECT -> object(cells, cell, Objects.requireNonNull(field));
            default -> cells.isEmptyText(cell) ? "" : Values.MISSING;
        };
    }

    /** Invalid UTF-8 stays bytes, as replacing it would make different ids one. */
    private static Object text(Cells cells, int cell) {
        String text = cells.string(cell);
        if (text.indexOf('\uFFFD') < 0) {
            return text;
        }
        int start = Cells.start(cells.value(cell));
        byte[] bytes = Arrays.copyOfRange(cells.text(), start, start + Cells.length(cells.value(cell)));
        return Arrays.equals(bytes, text.getBytes(StandardCharsets.UTF_8)) ? text : CelByteString.of(bytes);
    }

    /** CEL has no time without a zone, so it is the text that JSON would have. */
    private static String localTime(long millis) {
        LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC);
        return time.toLocalTime().equals(LocalTime.MIDNIGHT)
                ? time.toLocalDate().toString()
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }

    private static List<Object> list(Cells cells, int cell, Field item) {
        List<Object> items = new ArrayList<>();
        for (int row = cells.next(cell); row != Cells.ROOT; row = cells.next(row)) {
            items.add(read(cells, row + item.cell, item));
        }
        return items;
    }

    /** Sorted by name, so that the order is the same in every format. Null members are left out. */
    private static Map<String, Object> object(Cells cells, int cell, Field field) {
        Map<String, Object> members = new TreeMap<>();
        int ownRow = cell - field.cell;
        field.members.forEach((name, member) -> members.put(name, read(cells, ownRow + member.cell, member)));
        Field other = Objects.requireNonNull(field.otherMembers);
        for (int row = cells.next(cell); row != Cells.ROOT; row = cells.next(row)) {
            members.put(cells.string(row + Cells.MEMBER_NAME), read(cells, row + other.cell, other));
        }
        members.values().removeIf(Values.MISSING::equals);
        // A TreeMap would throw when asked for a key of another type.
        return new LinkedHashMap<>(members);
    }
}
