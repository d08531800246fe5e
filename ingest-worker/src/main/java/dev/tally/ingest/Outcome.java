package dev.tally.ingest;

/** What became of a record that was not rejected. */
public enum Outcome {
    COUNTED,
    /** Left out by the mapping, or a tombstone. */
    FILTERED,
    DUPLICATE,
    EXPIRED
}
