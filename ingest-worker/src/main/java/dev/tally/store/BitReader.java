package dev.tally.store;

import dev.tally.fault.TallyException;

/** Reads what {@link BitWriter} wrote. */
final class BitReader {
    private final byte[] bytes;
    private int next;
    /** The unread bits are at the top, with zeros below. */
    private long window;

    private int windowBits;

    BitReader(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Whether anything but the last byte's padding is left. */
    boolean hasMore() {
        refill();
        return window != 0 || next < bytes.length;
    }

    /** Reads 1 to 64 bits. */
    long read(int count) {
        if (count > Integer.SIZE) {
            return read(count - Integer.SIZE) << Integer.SIZE | read(Integer.SIZE);
        }
        if (count > windowBits) {
            refill();
            if (count > windowBits) {
                throw damaged();
            }
        }
        long value = window >>> (Long.SIZE - count);
        window <<= count;
        windowBits -= count;
        return value;
    }

    long readGamma() {
        if (windowBits < Integer.SIZE) {
            refill();
        }
        int length = 2 * Long.numberOfLeadingZeros(window) + 1;
        if (length <= Math.min(windowBits, Integer.SIZE)) {
            return read(length);
        }
        int zeros = 0;
        while (read(1) == 0) {
            if (++zeros == Long.SIZE) {
                throw damaged();
            }
        }
        return zeros == 0 ? 1 : 1L << zeros | read(zeros);
    }

    /** A gamma number that must not exceed the limit. */
    int readGamma(int limit) {
        long number = readGamma();
        if (number < 0 || number > limit) {
            throw damaged();
        }
        return (int) number;
    }

    private void refill() {
        for (; windowBits <= Long.SIZE - Byte.SIZE && next < bytes.length; windowBits += Byte.SIZE) {
            window |= (bytes[next++] & 0xFFL) << (Long.SIZE - Byte.SIZE - windowBits);
        }
    }

    static TallyException damaged() {
        return new TallyException("A sealed month in the store is damaged: it does not follow the packed format");
    }
}
