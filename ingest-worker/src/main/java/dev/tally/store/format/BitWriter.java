package dev.tally.store.format;

import java.util.Arrays;

/** Writes bits, the most significant of each byte first. */
final class BitWriter {
    private byte[] bytes;
    private int length;
    private long pending;
    private int pendingBits;

    BitWriter(int expectedBytes) {
        bytes = new byte[expectedBytes + 128];
    }

    /** The low {@code count} bits of the value, of which there are 0 to 64. */
    void write(long value, int count) {
        if (count > Integer.SIZE) {
            write(value >>> Integer.SIZE, count - Integer.SIZE);
            write(value, Integer.SIZE);
            return;
        }
        pending = pending << count | (value & ((1L << count) - 1));
        pendingBits += count;
        if (length + Long.BYTES > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * bytes.length);
        }
        while (pendingBits >= Byte.SIZE) {
            pendingBits -= Byte.SIZE;
            bytes[length++] = (byte) (pending >>> pendingBits);
        }
    }

    /** An unsigned number other than 0, in Elias gamma code: a 0 for each of its bits after the first, then its bits. */
    void writeGamma(long number) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(number);
        write(0, bits - 1);
        write(number, bits);
    }

    /** Fills the last byte with zeros. */
    byte[] finish() {
        write(0, -pendingBits & (Byte.SIZE - 1));
        return Arrays.copyOf(bytes, length);
    }
}
