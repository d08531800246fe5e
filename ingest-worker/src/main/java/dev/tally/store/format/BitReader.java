package dev.tally.store.format;

import dev.tally.event.LittleEndian;
import dev.tally.fault.TallyException;
import java.util.Arrays;

/** Reads what {@link BitWriter} wrote. */
final class BitReader {
    /** A word that is read from any bit has at least this many. */
    private static final int WINDOW_BITS = Long.SIZE - Byte.SIZE + 1;

    /** With a word of zeros after the end. */
    private final byte[] bytes;

    private final long end;
    private long position;

    BitReader(byte[] packed) {
        bytes = Arrays.copyOf(packed, packed.length + Long.BYTES);
        end = (long) packed.length * Byte.SIZE;
    }

    /** Whether anything but the last byte's padding is left. */
    boolean hasMore() {
        return window() != 0 || end - position >= WINDOW_BITS;
    }

    /** Reads 1 to 64 bits. */
    long read(int count) {
        return count > WINDOW_BITS
                ? read(count - Integer.SIZE) << Integer.SIZE | read(Integer.SIZE)
                : take(window(), count);
    }

    long readGamma() {
        long window = window();
        int length = 2 * Long.numberOfLeadingZeros(window) + 1;
        return length <= WINDOW_BITS ? take(window, length) : readLongGamma();
    }

    private long readLongGamma() {
        int zeros = 0;
        while (read(1) == 0) {
            if (++zeros == Long.SIZE) {
                throw damaged();
            }
        }
        return 1L << zeros | read(zeros);
    }

    /** A gamma number that must not exceed the limit. */
    int readGamma(int limit) {
        long number = readGamma();
        if (number < 0 || number > limit) {
            throw damaged();
        }
        return (int) number;
    }

    /** The next bits, at the top. */
    private long window() {
        return Long.reverseBytes(LittleEndian.at(bytes, (int) (position >>> 3))) << (position & 7);
    }

    private long take(long window, int count) {
        position += count;
        if (position > end) {
            throw damaged();
        }
        return window >>> (Long.SIZE - count);
    }

    static TallyException damaged() {
        return new TallyException("A sealed month in the store is damaged: it does not follow the packed format");
    }
}
