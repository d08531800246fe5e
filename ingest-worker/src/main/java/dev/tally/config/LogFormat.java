package dev.tally.config;

/** How a log line is written. */
public enum LogFormat {
    TEXT,
    /** One object a line. */
    JSON
}
