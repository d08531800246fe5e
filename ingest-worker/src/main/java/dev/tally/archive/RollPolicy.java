package dev.tally.archive;

import java.time.Duration;

/** A file is finished at this compressed size, or this long after it took its first record. */
public record RollPolicy(long bytes, Duration age) {}
