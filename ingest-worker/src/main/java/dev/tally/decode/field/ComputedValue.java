package dev.tally.decode.field;

import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;

/** A value that is worked out from a record's fields, when it is first needed. */
public interface ComputedValue {
    /** Makes computed values, and adds the fields that they read to the topic's tree. */
    interface Compiler {
        /** {@code key} is the mapping's key under which the expression stands, such as entity or if. */
        ComputedValue compile(String expression, String key);
    }

    /** Where in the record's row the value goes. */
    int cell();

    /** Fills the cell, unless the value is missing. The work is done once a record. */
    void compute(Cells cells, RawRecord record) throws Rejection;
}
