package dev.tally.decode.json;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** The stream under a long-lived JSON parser. It ends where the record in hand does. */
public final class RecordInputStream extends InputStream {
    private final Leftover leftover = new Leftover();
    private byte[] bytes = {};
    private int position;
    private int end;

    void load(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.position = start;
        this.end = end;
    }

    @Override
    public int read() {
        return position < end ? bytes[position++] & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int most) {
        int length = Math.min(most, end - position);
        System.arraycopy(bytes, position, target, offset, length);
        position += length;
        return length == 0 && most > 0 ? -1 : length;
    }

    /** Takes back what the parser has buffered but not parsed, and skips blanks. Returns whether a line ended there. */
    boolean skipToNextValue(JsonParser parser) throws IOException {
        int valueEnd = position - parser.releaseBuffered(leftover);
        position = skipBlanks(bytes, valueEnd, end);
        return lineEnds(valueEnd, position) > 0;
    }

    boolean isAtEnd() {
        return position == end;
    }

    int position() {
        return position;
    }

    int lineEnds(int from, int to) {
        int count = 0;
        for (int at = from; at < to; at++) {
            count += bytes[at] == '\n' ? 1 : 0;
        }
        return count;
    }

    public static int skipBlanks(byte[] bytes, int start, int end) {
        int at = start;
        while (at < end && (bytes[at] == ' ' || bytes[at] == '\n' || bytes[at] == '\r' || bytes[at] == '\t')) {
            at++;
        }
        return at;
    }

    /** Only the number of bytes given back matters. */
    private static final class Leftover extends OutputStream {
        @Override
        public void write(int unused) {}

        @Override
        public void write(byte[] unused, int start, int length) {}
    }
}
