package dev.tally.http.api;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tally.query.counts.PeriodSums;
import java.io.IOException;
import java.io.OutputStream;

/** Writes a series past the generator, whose checks on each value cost more than its mostly single digit. */
final class SeriesWriter {
    private static final int COUNTS_PER_CHUNK = 64;
    /** A comma, a sign and 19 digits. */
    private static final int MAX_BYTES_PER_COUNT = 21;

    private final JsonGenerator json;
    private final long[] counts = new long[COUNTS_PER_CHUNK];
    private final byte[] text = new byte[COUNTS_PER_CHUNK * MAX_BYTES_PER_COUNT];

    /** The generator must write to an OutputStream. */
    SeriesWriter(JsonGenerator json) {
        this.json = json;
    }

    void write(PeriodSums sums, int[] keys) throws IOException {
        json.writeStartArray();
        if (sums.fitsLongs()) {
            json.flush();
            for (int from = 0; from < keys.length; from += COUNTS_PER_CHUNK) {
                int size = Math.min(COUNTS_PER_CHUNK, keys.length - from);
                sums.copy(keys, from, size, counts);
                int start = from == 0 ? 1 : 0;
                ((OutputStream) json.getOutputTarget()).write(text, start, format(size) - start);
            }
        } else {
            for (int key : keys) {
                json.writeObject(sums.at(key));
            }
        }
        json.writeEndArray();
    }

    /** Puts a comma before each count, and returns the length. */
    private int format(int size) {
        int length = 0;
        for (int i = 0; i < size; i++) {
            long count = counts[i];
            text[length++] = ',';
            if (count >= 0 && count < 10) {
                text[length++] = (byte) ('0' + count);
            } else {
                length = NumberOutput.outputLong(count, text, length);
            }
        }
        return length;
    }
}
