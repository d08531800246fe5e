package dev.tally.decode.value;

import dev.tally.decode.field.Cells;
import dev.tally.mapping.MappingVersion;
import java.util.Arrays;
import java.util.List;

/** Values that a mapping lists, which a cell of any type can be looked up in. They compare as text. */
public final class ValueList {
    public static final int NONE = TextSet.NONE;

    private static final String[] TRUE = {"1", "t", "y", "yes"};
    private static final String[] FALSE = {"0", "f", "n", "no"};

    private final MappingVersion version;
    private final TextSet texts;
    /** By the values' index; NaN, which equals nothing, for one that is no fraction. */
    private final double[] fractions;

    private final int indexOfTrue;
    private final int indexOfFalse;

    public ValueList(List<String> values, MappingVersion version) {
        this.version = version;
        texts = new TextSet(values);
        double[] all = values.stream()
                .mapToDouble(value -> value.matches("-?\\d+\\.\\d+") ? Double.parseDouble(value) : Double.NaN)
                .toArray();
        fractions = Arrays.stream(all).allMatch(Double::isNaN) ? new double[0] : all;
        indexOfTrue = values.indexOf("true");
        indexOfFalse = values.indexOf("false");
    }

    /** Whether the cell holds what must not pass for a value that is not listed: an object, a list or a time. */
    public boolean cannotCompare(Cells cells, int cell) {
        return switch (cells.type(cell)) {
            case Cells.OBJECT, Cells.LIST, Cells.INSTANT, Cells.LOCAL_TIME -> version.rejectsIncomparableValues();
            default -> false;
        };
    }

    public int indexOf(Cells cells, int cell) {
        byte type = cells.type(cell);
        if (type != Cells.TEXT && type != Cells.WHOLE) {
            return switch (type) {
                case Cells.BOOLEAN -> cells.value(cell) != 0 ? indexOfTrue : indexOfFalse;
                case Cells.FRACTION -> indexOf(cells.fraction(cell));
                default -> NONE;
            };
        }
        long range = cells.textRange(cell);
        int index = texts.indexOf(cells.text(), Cells.start(range), Cells.length(range));
        if (index != NONE) {
            return index;
        } else if (type == Cells.WHOLE) {
            index = indexOf((double) cells.value(cell));
        } else {
            // Spreadsheets write TRUE, and Python writes True.
            index = cells.equalsIgnoreCase(range, "true")
                    ? indexOfTrue
                    : cells.equalsIgnoreCase(range, "false") ? indexOfFalse : NONE;
        }
        return index == NONE && version.readsCommonSpellings() ? indexOfOtherSpelling(cells, range) : index;
    }

    private int indexOf(double number) {
        for (int i = 0; i < fractions.length; i++) {
            if (Double.compare(fractions[i], number) == 0 && !Double.isNaN(number)) {
                return i;
            }
        }
        return NONE;
    }

    /** Postgres writes t, MySQL 1, and pandas 200.0 in a column that has gaps. */
    private int indexOfOtherSpelling(Cells cells, long range) {
        byte[] text = cells.text();
        int start = Cells.start(range);
        int length = Cells.length(range);
        if (length > 2
                && text[start + length - 2] == '.'
                && text[start + length - 1] == '0'
                && CellChecks.digits(text, start, start + length - 2) >= 0) {
            length -= 2;
            int index = texts.indexOf(text, start, length);
            if (index != NONE) {
                return index;
            }
        }
        long word = Cells.range(start, length);
        if (indexOfTrue != NONE && equalsAny(cells, word, TRUE)) {
            return indexOfTrue;
        }
        return indexOfFalse != NONE && equalsAny(cells, word, FALSE) ? indexOfFalse : NONE;
    }

    private static boolean equalsAny(Cells cells, long range, String[] words) {
        for (String word : words) {
            if (cells.equalsIgnoreCase(range, word)) {
                return true;
            }
        }
        return false;
    }
}
