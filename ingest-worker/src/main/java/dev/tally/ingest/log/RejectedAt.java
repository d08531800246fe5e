package dev.tally.ingest.log;

import dev.tally.event.Partition;

/** A place in the log, and the mapping that rejected the record there. */
public record RejectedAt(Partition partition, long offset, String topicId, String mappingId) {}
