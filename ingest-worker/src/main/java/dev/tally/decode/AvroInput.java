package dev.tally.decode;

import java.io.EOFException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * A place in one Avro body. Avro's own BinaryDecoder reads the same, but pointing it at each new record and past each
 * record's last bytes cost more than all the rest of decoding.
 */
final class AvroInput {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    private byte[] bytes = {};
    private int position;
    private int end;

    void reset(byte[] bytes, int start, int end) {
        // Storing a reference has a cost in the collector, and a fetch's records often share their array.
        if (this.bytes != bytes) {
            this.bytes = bytes;
        }
        this.position = start;
        this.end = end;
    }

    byte[] bytes() {
        return bytes;
    }

    int position() {
        return position;
    }

    long readLong() throws IOException {
        long zigzag = 0;
        for (int shift = 0, at = position; at < end && shift < Long.SIZE; shift += 7) {
            byte next = bytes[at++];
            zigzag |= (next & 0x7FL) << shift;
            if (next >= 0) {
                position = at;
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw new EOFException();
    }

    int readInt() throws IOException {
        int at = position;
        if (at < end && bytes[at] >= 0) {
            position = at + 1;
            return (bytes[at] >>> 1) ^ -(bytes[at] & 1);
        }
        long number = readLong();
        if (number != (int) number) {
            throw new IOException();
        }
        return (int) number;
    }

    boolean readBoolean() throws IOException {
        return readLittleEndian(1) == 1;
    }

    float readFloat() throws IOException {
        return Float.intBitsToFloat((int) readLittleEndian(Float.BYTES));
    }

    double readDouble() throws IOException {
        return Double.longBitsToDouble(readLittleEndian(Double.BYTES));
    }

    private long readLittleEndian(int length) throws IOException {
        skip(length);
        long bits = 0;
        for (int i = 1; i <= length; i++) {
            bits = bits << Byte.SIZE | (bytes[position - i] & 0xFF);
        }
        return bits;
    }

    /** Passes values of the shapes that {@link AvroShape} gives. Most of a wide record goes by here. */
    void skip(byte[] shapes) throws IOException {
        byte[] body = bytes;
        int at = position;
        for (byte shape : shapes) {
            if ((shape & AvroShape.OPTIONAL) != 0) {
                int branch = body[at++];
                if ((branch & ~2) != 0) {
                    position = at - 1;
                    branch = 2 * Objects.checkIndex(readInt(), 2);
                    at = position;
                }
                if ((branch == 0) == ((shape & AvroShape.NULL_FIRST) != 0)) {
                    continue;
                }
            }
            if ((shape & (AvroShape.TEXT | AvroShape.NUMBER)) == 0) {
                at += shape & AvroShape.FIXED_BYTES;
            } else {
                at = (shape & AvroShape.TEXT) != 0 ? pastText(body, at) : pastNumber(body, at);
            }
        }
        // Bytes past the end may have been looked at, but then the record is refused.
        position = at;
        skip(0);
    }

    private int pastText(byte[] body, int at) throws IOException {
        int first = body[at];
        if ((first & 0x81) == 0) {
            return at + 1 + (first >>> 1);
        }
        position = at;
        skip(readInt());
        return position;
    }

    // Without a branch for each byte, since a number's length is hard to foresee.
    private int pastNumber(byte[] body, int at) throws IOException {
        long lastBytes = at <= body.length - Long.BYTES ? ~(long) LONGS.get(body, at) & HIGH_BITS : 0;
        if (lastBytes != 0) {
            return at + 1 + (Long.numberOfTrailingZeros(lastBytes) >>> 3);
        }
        position = at;
        readLong();
        return position;
    }

    void skip(int length) throws IOException {
        if (length < 0 || length > end - position) {
            throw new EOFException();
        }
        position += length;
    }
}
