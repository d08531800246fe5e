package dev.tally.decode.rule;

import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.CellLookups;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.value.CellChecks;
import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.event.Series;
import dev.tally.mapping.Breakdown;
import dev.tally.mapping.RecordLimits;
import java.nio.charset.StandardCharsets;

/** One of a counter's breakdowns, ready to run. A value that cannot be kept counts as "other", so no record is lost for it. */
final class BreakdownEvaluator {
    private static final byte[] OTHER = Series.OTHER.getBytes(StandardCharsets.UTF_8);
    private static final byte[] TRUE = "true".getBytes(StandardCharsets.UTF_8);
    private static final byte[] FALSE = "false".getBytes(StandardCharsets.UTF_8);

    private final CellLookup lookup;
    private final Cells cells;
    private final CellChecks checks;
    private final byte[] prefix;

    BreakdownEvaluator(Breakdown breakdown, CellLookups lookups, Cells cells, CellChecks checks) {
        lookup = lookups.of(breakdown.sources(), "breakdown");
        this.cells = cells;
        this.checks = checks;
        prefix = Series.split(breakdown.field(), "").getBytes(StandardCharsets.UTF_8);
    }

    /** Repeats the increments between these indexes, which share their series, under the value in the current rows. */
    void repeat(int from, int to, int[] rows, RawRecord record, Increments out) throws Rejection {
        if (out.size() + to - from > RecordLimits.INCREMENTS) {
            throw RejectionMessages.tooManyIncrements();
        }
        long value = value(lookup.findReadable(cells, rows, record), out);
        int start = out.appendText(prefix, 0, prefix.length);
        out.appendText(out.text(), Cells.start(value), Cells.length(value));
        // The prefix begins with the tab that is needed here.
        out.appendText(prefix, 0, 1);
        out.appendText(out.text(), out.seriesStart(from), out.seriesLength(from));
        int length = out.textLength() - start;
        for (int i = from; i < to; i++) {
            out.add(out.entityStart(i), out.entityLength(i), start, length, out.timeMillis(i), out.count(i));
        }
    }

    private long value(int cell, Increments out) {
        byte[] word = OTHER;
        if (cell != CellLookup.NONE && cells.type(cell) == Cells.BOOLEAN) {
            word = cells.value(cell) == 0 ? FALSE : TRUE;
        } else if (cell != CellLookup.NONE) {
            long range = checks.breakdownValue(cell);
            if (range >= 0) {
                return range;
            }
        }
        return Cells.range(out.appendText(word, 0, word.length), word.length);
    }
}
