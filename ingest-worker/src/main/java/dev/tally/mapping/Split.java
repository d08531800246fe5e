package dev.tally.mapping;

import java.util.List;

/**
 * A field by which a counter's counts are kept apart.
 *
 * @param sources the first with a value is taken
 * @param values sorted; any other value, or none, counts as {@link dev.tally.event.Series#OTHER}
 */
public record Split(String field, List<ValueSource> sources, List<String> values) {}
