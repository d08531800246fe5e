package dev.tally.mapping;

import java.util.List;

/**
 * For which of a counter's events distinct visitors are counted.
 *
 * @param events empty for every event
 * @param byDay whether an entity's visitors are kept by day, not by month
 */
public record Uniques(List<String> events, boolean byDay) {}
