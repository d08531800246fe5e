package dev.tally.event;

/** The shortest period that a store tells apart. */
public enum Resolution {
    DAY,
    HOUR
}
