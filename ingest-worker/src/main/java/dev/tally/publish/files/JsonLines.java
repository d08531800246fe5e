package dev.tally.publish.files;

import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.RecordLimits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits JSON Lines into records, bytes intact. Unlike a BufferedReader, it never holds more than the longest record. */
final class JsonLines implements FileRecords {
    private final InputStream in;
    private final byte[] buffer = new byte[64 * 1024];
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private int position;
    private int limit;
    private long number;
    private boolean afterCarriageReturn;

    JsonLines(InputStream in) {
        this.in = in;
    }

    @Override
    public @Nullable FileRecord next() throws IOException {
        for (byte[] bytes = readLine(); bytes != null; bytes = readLine()) {
            if (isBlank(bytes)) {
                continue;
            }
            return bytes.length > RecordLimits.RECORD_BYTES
                    ? FileRecord.badLine(
                            number, Reason.OVER_LIMIT, "the line is over " + (RecordLimits.RECORD_BYTES >> 20) + " MiB")
                    : FileRecord.line(number, bytes);
        }
        return null;
    }

    private static boolean isBlank(byte[] bytes) {
        for (byte next : bytes) {
            if (next != ' ' && next != '\t') {
                return false;
            }
        }
        return true;
    }

    /** Null at the end. */
    private byte @Nullable [] readLine() throws IOException {
        line.reset();
        number++;
        while (position < limit || fill()) {
            if (afterCarriageReturn && buffer[position] == '\n') {
                position++;
            }
            afterCarriageReturn = false;
            int start = position;
            int end = start;
            while (end < limit && buffer[end] != '\n' && buffer[end] != '\r') {
                end++;
            }
            position = end;
            if (end < limit) {
                afterCarriageReturn = buffer[position++] == '\r';
                if (line.size() == 0) {
                    return Arrays.copyOfRange(buffer, start, end);
                }
            }
            if (line.size() <= RecordLimits.RECORD_BYTES) {
                line.write(buffer, start, end - start);
            }
            if (end < limit) {
                return line.toByteArray();
            }
        }
        return line.size() > 0 ? line.toByteArray() : null;
    }

    private boolean fill() throws IOException {
        position = 0;
        limit = in.readNBytes(buffer, 0, buffer.length);
        return limit > 0;
    }
}
