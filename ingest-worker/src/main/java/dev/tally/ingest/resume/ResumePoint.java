package dev.tally.ingest.resume;

import java.time.Instant;

/** Where a store goes on in a topic that has a new id. */
public sealed interface ResumePoint {
    /** The start, unless that may count records twice. */
    record Unstated() implements ResumePoint {}

    record FirstRecord() implements ResumePoint {}

    /** For a mirror that keeps the offsets. Nothing is lost or repeated. */
    record SameOffsets() implements ResumePoint {}

    /** The first record whose Kafka timestamp is at or after the time. */
    record AtTime(Instant time) implements ResumePoint {}
}
