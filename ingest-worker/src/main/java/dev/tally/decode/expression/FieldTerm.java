package dev.tally.decode.expression;

import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.event.RawRecord;

/** A field that lies in no list, so its cell is in the record's own row. */
record FieldTerm(Field field) implements Term {
    @Override
    public int evaluate(Cells cells, RawRecord record) {
        return field.cell;
    }
}
