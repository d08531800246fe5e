package dev.tally.decode.field;

import dev.tally.mapping.ValueSource;
import java.util.List;

/** Makes the lookups of one topic, and adds what they read to its tree of fields. */
public record CellLookups(Field root, ComputedValue.Compiler expressions) {
    /** There must be at least one source. {@code key} is the mapping's key under which they stand. */
    public CellLookup of(List<ValueSource> sources, String key) {
        return new CellLookup(sources, root, expression -> expressions.compile(expression, key));
    }
}
