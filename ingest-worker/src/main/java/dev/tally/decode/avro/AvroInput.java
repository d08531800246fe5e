package dev.tally.decode.avro;

import dev.tally.event.LittleEndian;
import java.io.EOFException;
import java.io.IOException;
import java.util.Objects;

/**
 * The values of one Avro body, by their place. Avro's own BinaryDecoder reads the same, but pointing it at each new
 * record cost more than all the rest of decoding. The caller keeps the place, which then stays in a register.
 *
 * <p>A number may be read from beyond the body's end, so it holds only once {@link #skipNumber} has passed it.
 */
final class AvroInput {
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;
    private static final int MAX_NUMBER_BYTES = 10;

    private byte[] bytes = {};
    private int end;

    void reset(byte[] bytes, int end) {
        // Storing a reference has a cost in the collector, and a fetch's records often share their array.
        if (this.bytes != bytes) {
            this.bytes = bytes;
        }
        this.end = end;
    }

    byte[] bytes() {
        return bytes;
    }

    long longAt(int at) {
        long zigzag = bytes[at];
        if (zigzag < 0) {
            zigzag &= 0x7F;
            byte next = -1;
            for (int i = 1; next < 0 && i < MAX_NUMBER_BYTES; i++) {
                next = bytes[at + i];
                zigzag |= (next & 0x7FL) << (7 * i);
            }
        }
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    int intAt(int at) throws IOException {
        int first = bytes[at];
        if ((first & 0x81) == 0) {
            return first >>> 1;
        }
        long number = longAt(at);
        if (number != (int) number) {
            throw new IOException();
        }
        return (int) number;
    }

    int skipNumber(int at) throws IOException {
        return skip(at, bytes[at] >= 0 ? 1 : numberLength(at));
    }

    // Without a branch for each byte, since a number's length is hard to foresee.
    private int numberLength(int at) throws IOException {
        long lastBytes = at <= bytes.length - Long.BYTES ? ~LittleEndian.at(bytes, at) & HIGH_BITS : 0;
        if (lastBytes != 0) {
            return 1 + (Long.numberOfTrailingZeros(lastBytes) >>> 3);
        }
        for (int length = 1; length <= MAX_NUMBER_BYTES; length++) {
            if (bytes[at + length - 1] >= 0) {
                return length;
            }
        }
        throw new IOException();
    }

    long littleEndianAt(int at, int length) {
        long bits = 0;
        for (int i = length - 1; i >= 0; i--) {
            bits = bits << Byte.SIZE | (bytes[at + i] & 0xFF);
        }
        return bits;
    }

    /** Passes values of the shapes that {@link AvroShape} gives. Most of a wide record goes by here. */
    int skip(int from, byte[] shapes) throws IOException {
        byte[] body = bytes;
        int at = from;
        for (byte shape : shapes) {
            if ((shape & AvroShape.OPTIONAL) != 0) {
                int branch = body[at++];
                if ((branch & ~2) != 0) {
                    branch = 2 * Objects.checkIndex(intAt(at - 1), 2);
                    at = skipNumber(at - 1);
                }
                if ((branch == 0) == ((shape & AvroShape.NULL_FIRST) != 0)) {
                    continue;
                }
            }
            if ((shape & (AvroShape.TEXT | AvroShape.NUMBER)) == 0) {
                at += shape & AvroShape.FIXED_BYTES;
            } else {
                at = (shape & AvroShape.TEXT) != 0 ? skipText(at) : at + numberLength(at);
            }
        }
        return skip(at, 0);
    }

    /** The result may lie beyond the end, which the next step notices. */
    int skipText(int at) throws IOException {
        int first = bytes[at];
        return (first & 0x81) == 0 ? at + 1 + (first >>> 1) : skip(skipNumber(at), intAt(at));
    }

    int skip(int at, int length) throws IOException {
        if (length < 0 || length > end - at) {
            throw new EOFException();
        }
        return at + length;
    }
}
