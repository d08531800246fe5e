package dev.tally.ingest.resume;

import java.time.LocalDate;

/** Where in the log a new store begins. */
public sealed interface StartPosition {
    record Earliest() implements StartPosition {}

    record Latest() implements StartPosition {}

    /** The first record whose Kafka timestamp is on or after this date, in the store's zone. */
    record OnDate(LocalDate date) implements StartPosition {}
}
