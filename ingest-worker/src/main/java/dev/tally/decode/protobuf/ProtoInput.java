package dev.tally.decode.protobuf;

import dev.tally.decode.field.RejectionMessages;
import dev.tally.event.Rejection;
import dev.tally.mapping.RecordLimits;
import java.io.IOException;

/**
 * A position in Protobuf's wire format. Each call is given the end of the enclosing message, and throws rather than
 * pass it. The library's CodedInputStream would be a new object for each record.
 */
final class ProtoInput {
    static final int VARINT = 0;
    static final int EIGHT_BYTES = 1;
    static final int DELIMITED = 2;
    static final int GROUP_START = 3;
    static final int GROUP_END = 4;
    static final int FOUR_BYTES = 5;

    byte[] bytes = {};
    int position;

    void reset(byte[] bytes, int start) {
        if (this.bytes != bytes) {
            this.bytes = bytes;
        }
        position = start;
    }

    static int fieldNumber(int tag) {
        return tag >>> 3;
    }

    static int wireType(int tag) {
        return tag & 7;
    }

    int tag(int end) throws IOException {
        long tag = varint(end);
        if (tag < 8 || tag >>> Integer.SIZE != 0) {
            throw new IOException();
        }
        return (int) tag;
    }

    long varint(int end) throws IOException {
        int at = position;
        if (at < end && bytes[at] >= 0) {
            position = at + 1;
            return bytes[at];
        }
        long number = 0;
        for (int shift = 0; shift < Long.SIZE && at < end; shift += 7) {
            byte next = bytes[at++];
            number |= (next & 0x7FL) << shift;
            if (next >= 0) {
                position = at;
                return number;
            }
        }
        throw new IOException();
    }

    /** Reads a value's length, and returns where the value ends. */
    int delimitedEnd(int end) throws IOException {
        return after(varint(end), end);
    }

    /** A value that is not delimited. */
    long bits(int wireType, int end) throws IOException {
        if (wireType == VARINT) {
            return varint(end);
        }
        int start = position;
        position = after(wireType == FOUR_BYTES ? Integer.BYTES : Long.BYTES, end);
        long bits = 0;
        for (int at = position - 1; at >= start; at--) {
            bits = bits << Byte.SIZE | (bytes[at] & 0xFF);
        }
        return bits;
    }

    private int after(long length, int end) throws IOException {
        if (length < 0 || length > end - position) {
            throw new IOException();
        }
        return position + (int) length;
    }

    void skip(int tag, int end) throws IOException, Rejection {
        skip(tag, end, 0);
    }

    private void skip(int tag, int end, int depth) throws IOException, Rejection {
        switch (wireType(tag)) {
            case VARINT -> varint(end);
            case DELIMITED -> position = delimitedEnd(end);
            case EIGHT_BYTES -> position = after(Long.BYTES, end);
            case FOUR_BYTES -> position = after(Integer.BYTES, end);
            case GROUP_START -> skipGroup(tag - GROUP_START + GROUP_END, end, depth + 1);
            default -> throw new IOException();
        }
    }

    private void skipGroup(int endTag, int end, int depth) throws IOException, Rejection {
        if (depth > RecordLimits.NESTING) {
            throw RejectionMessages.tooDeep();
        }
        for (int tag = tag(end); tag != endTag; tag = tag(end)) {
            skip(tag, end, depth);
        }
    }
}
