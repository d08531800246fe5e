package dev.tally.config;

/** How much is logged. Only {@code DEBUG} lets the Kafka and Redis clients speak for themselves. */
public enum LogLevel {
    ERROR,
    WARN,
    INFO,
    DEBUG
}
