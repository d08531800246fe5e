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
    private final ValueList values;

    Condition(Filter filter, Field[] counterLists, Field root) {
        lookup = new Lookup(List.of(filter.source()), root);
        lists = ListChain.of(filter.source().steps(), root);
        int firstApart = Arrays.mismatch(lists, counterLists);
        level = firstApart < 0 ? lists.length : firstApart;
        rows = new int[lists.length + 1];
        negated = filter.negated();
        anyValue = filter.values().isEmpty();
        values = new ValueList(filter.values());
    }

    boolean holds(Cells cells, int[] counterRows, RawRecord record) throws Rejection {
        rows[level] = counterRows[level];
        return anyMatches(level, cells, record) != negated;
    }

    private boolean anyMatches(int at, Cells cells, RawRecord record) throws Rejection {
        if (at == lists.length) {
            int cell = lookup.find(cells, rows, record);
            return cell != Lookup.NONE && (anyValue || values.indexOf(cells, cell) != ValueList.NONE);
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
}
