package dev.tally.decode;

import java.io.EOFException;
import java.io.IOException;

/**
 * A place in one Avro body. Avro's own BinaryDecoder reads the same, but pointing it at each new record and past each
 * record's last bytes cost more than all the rest of decoding.
 */
final class AvroInput {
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

    void skip(int length) throws IOException {
        if (length < 0 || length > end - position) {
            throw new EOFException();
        }
        position += length;
    }
}
