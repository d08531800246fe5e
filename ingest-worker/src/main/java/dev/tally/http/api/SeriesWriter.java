package dev.tally.http.api;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tally.query.counts.PeriodSums;
import java.io.IOException;
import java.io.OutputStream;

/** Writes a series past the generator, whose checks on each value cost more than its mostly single digit. */
final class SeriesWriter {
    private static final int COUNTS_AT_ONCE = 64;
    /** A comma, a sign and 19 digits. */
    private static final int MOST_BYTES_A_COUNT = 21;

    private final JsonGenerator json;
    private final long[] counts = new long[COUNTS_AT_ONCE];
    private final byte[] text = new byte[COUNTS_AT_ONCE * MOST_BYTES_A_COUNT];

    /** The generator must write to an OutputStream. */
    SeriesWriter(JsonGenerator json) {
        this.json = json;
    }

    void write(PeriodSums sums, int[] keys) throws IOException {
        json.writeStartArray();
        if (sums.fitsLongs()) {
            json.flush();
            for (int from = 0; from < keys.length; from += COUNTS_AT_ONCE) {
                int size = Math.min(COUNTS_AT_ONCE, keys.length - from);
                sums.copy(keys, from, size, counts);
                int start = from == 0 ? 1 : 0;
                ((OutputStream) json.getOutputTarget()).write(text, start, spell(size) - start);
            }
        } else {
            for (int key : keys) {
                json.writeObject(sums.at(key));
            }
        }
        json.writeEndArray();
    }

    /** Puts a comma before each count, and returns the length. */
    private int spell(int size) {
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
