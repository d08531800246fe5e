package dev.tally.ingest.flush;

/** What became of a record that was not rejected. */
public enum RecordOutcome {
    COUNTED,
    /** Left out by the mapping, or a tombstone. */
    FILTERED,
    DUPLICATE,
    EXPIRED
}
