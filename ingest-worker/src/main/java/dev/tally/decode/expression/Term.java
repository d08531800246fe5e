package dev.tally.decode.expression;

import dev.tally.decode.field.Cells;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;

/** A part of an expression that is evaluated, and cached, by itself. */
interface Term {
    /**
     * Returns the cell that holds its value.
     *
     * @throws ExpressionFailure if it has none
     */
    int evaluate(Cells cells, RawRecord record) throws Rejection;
}
