package dev.tally.event;

/** Numeric entity ids, both ends included. */
public record IdRange(long from, long to) {
    @Override
    public String toString() {
        return from + ".." + to;
    }
}
