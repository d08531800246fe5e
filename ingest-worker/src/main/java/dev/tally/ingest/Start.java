package dev.tally.ingest;

import java.time.LocalDate;

/** Where in the log a new store begins. */
public sealed interface Start {
    record Earliest() implements Start {}

    record Latest() implements Start {}

    /** The first record whose Kafka timestamp is on or after this date, in the store's zone. */
    record OnDate(LocalDate date) implements Start {}
}
