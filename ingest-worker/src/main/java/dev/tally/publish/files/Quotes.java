package dev.tally.publish.files;

/** What a quote at the start of a CSV cell means. */
public enum Quotes {
    /** It opens a quoted cell, as in RFC 4180. */
    ENCLOSE,
    /** It is a character like any other, as in the tab-separated exports of databases. */
    TEXT
}
