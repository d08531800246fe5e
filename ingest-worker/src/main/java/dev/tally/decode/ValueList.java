package dev.tally.decode;

import java.util.Arrays;
import java.util.List;

/** Values that a mapping lists, which a cell of any type can be looked up in. They compare as text. */
final class ValueList {
    static final int NONE = TextSet.NONE;

    private final TextSet texts;
    /** By the values' index; NaN, which equals nothing, for one that is no fraction. */
    private final double[] fractions;

    private final int indexOfTrue;
    private final int indexOfFalse;

    ValueList(List<String> values) {
        texts = new TextSet(values);
        double[] all = values.stream()
                .mapToDouble(value -> value.matches("-?\\d+\\.\\d+") ? Double.parseDouble(value) : Double.NaN)
                .toArray();
        fractions = Arrays.stream(all).allMatch(Double::isNaN) ? new double[0] : all;
        indexOfTrue = values.indexOf("true");
        indexOfFalse = values.indexOf("false");
    }

    int indexOf(Cells cells, int cell) {
        byte type = cells.type(cell);
        if (type != Cells.TEXT && type != Cells.WHOLE) {
            return switch (type) {
                case Cells.BOOLEAN -> cells.value(cell) != 0 ? indexOfTrue : indexOfFalse;
                case Cells.FRACTION -> indexOf(cells.fraction(cell));
                default -> NONE;
            };
        }
        long range = cells.spell(cell);
        int index = texts.indexOf(cells.text(), Cells.start(range), Cells.length(range));
        if (index != NONE) {
            return index;
        } else if (type == Cells.WHOLE) {
            return indexOf((double) cells.value(cell));
        }
        // Spreadsheets write TRUE, and Python writes True.
        return spells(cells, range, "true") ? indexOfTrue : spells(cells, range, "false") ? indexOfFalse : NONE;
    }

    private int indexOf(double number) {
        for (int i = 0; i < fractions.length; i++) {
            if (Double.compare(fractions[i], number) == 0 && !Double.isNaN(number)) {
                return i;
            }
        }
        return NONE;
    }

    private static boolean spells(Cells cells, long range, String word) {
        boolean same = Cells.length(range) == word.length();
        for (int i = 0; same && i < word.length(); i++) {
            same = Character.toLowerCase(cells.text()[Cells.start(range) + i] & 0xFF) == word.charAt(i);
        }
        return same;
    }
}
