package dev.tally.config;

/** How much is logged. Only {@code DEBUG} includes the logs of the Kafka and Redis clients. */
public enum LogLevel {
    ERROR,
    WARN,
    INFO,
    DEBUG
}
