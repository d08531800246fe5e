package dev.tally.decode.rule;

import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.decode.field.ListChain;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.value.ValueList;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.mapping.Filter;
import dev.tally.mapping.MappingVersion;
import java.util.Arrays;

/** A filter, ready to run. In a list that its counter does not go through, it looks for any item that matches. */
final class Condition {
    /** The level of its counter's lists at which the condition can be decided. */
    final int level;

    private final Field[] lists;
    private final int[] rows;
    private final CellLookup lookup;
    private final boolean negated;
    private final boolean anyValue;
    private final ValueList values;
    private final MappingVersion version;
    private int incomparable = CellLookup.NONE;
    private boolean lackedList;

    Condition(Filter filter, Field[] counterLists, Field root, MappingVersion version) {
        this.version = version;
        lookup = new CellLookup(filter.source(), root);
        lists = ListChain.of(filter.source().steps(), root);
        int firstApart = Arrays.mismatch(lists, counterLists);
        level = firstApart < 0 ? lists.length : firstApart;
        rows = new int[lists.length + 1];
        negated = filter.negated();
        anyValue = filter.values().isEmpty();
        values = new ValueList(filter.values(), version);
    }

    /** Also true if it met a value that it cannot compare: {@link #requireDecided} must follow. */
    boolean mayHold(Cells cells, int[] counterRows, RawRecord record) throws Rejection {
        rows[level] = counterRows[level];
        incomparable = CellLookup.NONE;
        if (anyMatches(level, cells, record)) {
            incomparable = CellLookup.NONE;
            return !negated;
        }
        return negated || incomparable != CellLookup.NONE;
    }

    /** As a preview says why a record or an item is not counted. */
    String describeFailure() {
        return "where " + lookup.name + " does not hold";
    }

    void requireDecided(Cells cells) throws Rejection {
        if (incomparable != CellLookup.NONE) {
            throw lackedList
                    ? new Rejection(
                            Rejection.Reason.BAD_VALUE,
                            "the filter on " + lookup.name + " wants a list, and meets " + cells.show(incomparable))
                    : RejectionMessages.incomparable(cells, incomparable, "filter", lookup);
        }
    }

    private boolean anyMatches(int at, Cells cells, RawRecord record) throws Rejection {
        if (at == lists.length) {
            int cell = lookup.find(cells, rows, record);
            if (cell == CellLookup.NONE || anyValue) {
                return cell != CellLookup.NONE;
            }
            if (values.cannotCompare(cells, cell)) {
                incomparable = cell;
                lackedList = false;
            }
            return values.indexOf(cells, cell) != ValueList.NONE;
        }
        int list = rows[at] + lists[at].cell;
        if (cells.type(list) == Cells.LIST) {
            for (int row = cells.next(list); row != Cells.ROOT; row = cells.next(row)) {
                rows[at + 1] = row;
                if (anyMatches(at + 1, cells, record)) {
                    return true;
                }
            }
        } else if (cells.type(list) != Cells.ABSENT && version.rejectsIncomparableValues()) {
            incomparable = list;
            lackedList = true;
        }
        return false;
    }
}
