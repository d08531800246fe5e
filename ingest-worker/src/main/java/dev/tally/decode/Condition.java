package dev.tally.decode;

import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.mapping.Filter;
import java.util.Arrays;
import java.util.List;

/** A filter, ready to run. In a list that its counter does not go through, it looks for any item that matches. */
final class Condition {
    /** The level of its counter's lists at which the condition can be decided. */
    final int level;

    private final Field[] lists;
    private final int[] rows;
    private final Lookup lookup;
    private final boolean negated;
    private final boolean anyValue;
    private final TextSet texts;
    private final double[] fractions;
    private final boolean takesTrue;
    private final boolean takesFalse;

    Condition(Filter filter, Field[] counterLists, Field root) {
        lookup = new Lookup(List.of(filter.source()), root);
        lists = ListChain.of(filter.source().steps(), root);
        int firstApart = Arrays.mismatch(lists, counterLists);
        level = firstApart < 0 ? lists.length : firstApart;
        rows = new int[lists.length + 1];
        negated = filter.negated();
        List<String> values = filter.values();
        anyValue = values.isEmpty();
        texts = new TextSet(values);
        fractions = values.stream()
                .filter(value -> value.matches("-?\\d+\\.\\d+"))
                .mapToDouble(Double::parseDouble)
                .sorted()
                .toArray();
        takesTrue = values.contains("true");
        takesFalse = values.contains("false");
    }

    boolean holds(Cells cells, int[] counterRows, RawRecord record) throws Rejection {
        rows[level] = counterRows[level];
        return anyMatches(level, cells, record) != negated;
    }

    private boolean anyMatches(int at, Cells cells, RawRecord record) throws Rejection {
        if (at == lists.length) {
            int cell = lookup.find(cells, rows, record);
            return cell != Lookup.NONE && (anyValue || matches(cells, cell));
        }
        int list = rows[at] + lists[at].cell;
        if (cells.type(list) == Cells.LIST) {
            for (int row = cells.next(list); row != Cells.ROOT; row = cells.next(row)) {
                rows[at + 1] = row;
                if (anyMatches(at + 1, cells, record)) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean matches(Cells cells, int cell) {
        return switch (cells.type(cell)) {
            case Cells.BOOLEAN -> cells.value(cell) != 0 ? takesTrue : takesFalse;
            case Cells.FRACTION -> Arrays.binarySearch(fractions, cells.fraction(cell)) >= 0;
            case Cells.WHOLE ->
                isListed(cells, cell) || Arrays.binarySearch(fractions, (double) cells.value(cell)) >= 0;
            // Spreadsheets write TRUE, and Python writes True.
            case Cells.TEXT ->
                isListed(cells, cell)
                        || (takesTrue && spells(cells, cell, "true"))
                        || (takesFalse && spells(cells, cell, "false"));
            default -> false;
        };
    }

    private boolean isListed(Cells cells, int cell) {
        long range = cells.spell(cell);
        return texts.contains(cells.text(), Cells.start(range), Cells.length(range));
    }

    private static boolean spells(Cells cells, int cell, String word) {
        long range = cells.value(cell);
        boolean same = Cells.length(range) == word.length();
        for (int i = 0; same && i < word.length(); i++) {
            same = Character.toLowerCase(cells.text()[Cells.start(range) + i] & 0xFF) == word.charAt(i);
        }
        return same;
    }
}
