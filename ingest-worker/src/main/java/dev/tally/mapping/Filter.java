package dev.tally.mapping;

import java.util.List;

/**
 * A condition on one value.
 *
 * @param values the value must be one of these; if there are none, it must merely be present
 * @param negated whether the condition is inverted
 */
public record Filter(ValueSource source, List<String> values, boolean negated) {}
