package dev.tally.mapping;

import java.util.List;

/** The text of the mapping that a store counts by now, and the topics that it reads. */
public record StoredMapping(String text, List<String> topics) {}
