package dev.tally.query.counts;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** A few sums that stay exact past 64 bits, at the price of a long while they fit one. */
public final class SumBlock {
    private final long[] low;
    /** How many times 2^64 each sum lies above its low part. */
    private long @Nullable [] wraps;

    public SumBlock(int size) {
        low = new long[size];
    }

    public void add(int slot, long addend) {
        long before = low[slot];
        long after = before + addend;
        low[slot] = after;
        if (((before ^ after) & (addend ^ after)) < 0) {
            wrap(slot, Long.signum(addend));
        }
    }

    void add(SumBlock other) {
        for (int slot = 0; slot < low.length; slot++) {
            add(slot, other.low[slot]);
            if (other.wraps != null) {
                wrap(slot, other.wraps[slot]);
            }
        }
    }

    private void wrap(int slot, long times) {
        if (wraps == null) {
            wraps = new long[low.length];
        }
        wraps[slot] += times;
    }

    boolean fitsLongs() {
        return wraps == null;
    }

    public boolean isZero(int slot) {
        return low[slot] == 0 && (wraps == null || wraps[slot] == 0);
    }

    long low(int slot) {
        return low[slot];
    }

    public Number exact(int slot) {
        if (wraps == null || wraps[slot] == 0) {
            return low[slot];
        }
        return BigInteger.valueOf(wraps[slot]).shiftLeft(Long.SIZE).add(BigInteger.valueOf(low[slot]));
    }
}
