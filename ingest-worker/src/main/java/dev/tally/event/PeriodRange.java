package dev.tally.event;

/** Periods as {@link Periods} numbers them, both ends included. Either both are minutes, or neither is. */
public record PeriodRange(int first, int last) {
    public boolean isOfMinutes() {
        return Periods.isMinute(first);
    }

    public boolean contains(int period) {
        return period >= first && period <= last;
    }
}
