package dev.tally.publish;

import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One line, row or Avro record of a file, as the JSON that would be published for it. */
final class FileRecord {
    private static final byte[] EMPTY = {};

    private final String unit;
    private final long number;
    private final byte[] json;
    private final @Nullable Rejection fault;

    private FileRecord(String unit, long number, byte[] json, @Nullable Rejection fault) {
        this.unit = unit;
        this.number = number;
        this.json = json;
        this.fault = fault;
    }

    static FileRecord line(long number, byte[] json) {
        return new FileRecord("line", number, json, null);
    }

    static FileRecord badLine(long number, Reason reason, String detail) {
        return new FileRecord("line", number, EMPTY, new Rejection(reason, detail));
    }

    static FileRecord avro(long number, byte[] json) {
        return new FileRecord("record", number, json, null);
    }

    String place() {
        return unit + " " + number;
    }

    byte[] json() {
        return json;
    }

    /** Decodes the record as a worker would that found it in the topic with this timestamp. */
    void decode(RecordDecoder decoder, String topic, long timestamp, Increments out) throws Rejection {
        if (fault != null) {
            throw fault;
        }
        decoder.decode(new AsPublished(topic, ByteBuffer.wrap(json), timestamp), out);
    }
}
