package dev.tally.decode.rule;

import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.CellLookups;
import dev.tally.decode.field.Cells;
import dev.tally.decode.value.TextSet;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.mapping.MappingVersion;
import dev.tally.mapping.RecordLimits;
import dev.tally.mapping.Uniques;
import dev.tally.mapping.ValueSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds who did an event for which a counter keeps distinct visitors. Only an expression that fails rejects a record. */
final class VisitorFinder {
    /** An empty range. */
    static final long NO_VISITOR = 0;

    final boolean byDay;

    private final CellLookup visitor;
    private final boolean skipsPlaceholders;
    private final @Nullable TextSet events;

    VisitorFinder(List<ValueSource> sources, Uniques uniques, CellLookups lookups, MappingVersion version) {
        skipsPlaceholders = version.skipsPlaceholders();
        visitor = lookups.of(sources, "visitor");
        events = uniques.events().isEmpty() ? null : new TextSet(uniques.events());
        byDay = uniques.byDay();
    }

    boolean covers(byte[] text, long event) {
        return events == null || events.contains(text, Cells.start(event), Cells.length(event));
    }

    /** The range of a text or a whole number's digits. A long id is truncated. */
    long find(Cells cells, int[] rows, RawRecord record) throws Rejection {
        int cell = visitor.findReadable(cells, rows, record);
        cell = skipsPlaceholders ? visitor.skipPlaceholders(cell, cells, rows, record) : cell;
        long range = cell == CellLookup.NONE ? -1 : cells.textRange(cell);
        return range < 0
                ? NO_VISITOR
                : Cells.range(Cells.start(range), Math.min(Cells.length(range), RecordLimits.ID_BYTES));
    }
}
