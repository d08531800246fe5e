package dev.tally.kafka;

import dev.tally.event.Increments;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** What the first records of a batch count, end to end in one buffer of fixed size. */
final class DecodedRecords {
    /** Room for a few increments a record. Records that count more fill the buffer sooner. */
    private static final int BYTES_PER_RECORD = 160;

    private static final int HEADER_BYTES = 4 * Integer.BYTES;
    private static final int MAX_INCREMENT_BYTES = 6 * Integer.BYTES + 2 * Long.BYTES + 1;

    private final ByteBuffer bytes;
    private final int[] starts;
    private final @Nullable String[] schemas;
    private int size;

    DecodedRecords(int records) {
        bytes = ByteBuffer.allocate(records * BYTES_PER_RECORD).order(ByteOrder.nativeOrder());
        starts = new int[records];
        schemas = new String[records];
    }

    int size() {
        return size;
    }

    /** False if there is no room, or the record has several lines or an optional counter's fault. All adding comes before any {@link #get}. */
    boolean add(Increments record) {
        if (record.lineCount() > 0
                || !record.optionalFaults().isEmpty()
                || bytes.remaining() < HEADER_BYTES + record.textLength() + record.size() * MAX_INCREMENT_BYTES) {
            return false;
        }
        schemas[size] = record.registrySchema();
        starts[size++] = bytes.position();
        bytes.putInt(record.idStart()).putInt(record.idLength()).putInt(record.size());
        for (int i = 0; i < record.size(); i++) {
            bytes.putInt(record.entityStart(i)).putInt(record.entityLength(i));
            bytes.putInt(record.seriesStart(i)).putInt(record.seriesLength(i));
            bytes.putLong(record.timeMillis(i)).putLong(record.count(i)).putInt(record.visitorLength(i));
            if (record.visitorLength(i) > 0) {
                bytes.putInt(record.visitorStart(i)).put((byte) (record.visitorsByDay(i) ? 1 : 0));
            }
        }
        bytes.putInt(record.textLength()).put(record.text(), 0, record.textLength());
        return true;
    }

    void get(int index, Increments out) {
        out.clear();
        String schema = schemas[index];
        if (schema != null) {
            out.setRegistrySchema(schema);
        }
        bytes.position(starts[index]);
        out.setId(bytes.getInt(), bytes.getInt());
        for (int i = 0, increments = bytes.getInt(); i < increments; i++) {
            out.add(bytes.getInt(), bytes.getInt(), bytes.getInt(), bytes.getInt(), bytes.getLong(), bytes.getLong());
            int visitorLength = bytes.getInt();
            if (visitorLength > 0) {
                out.setVisitor(i, bytes.getInt(), visitorLength, bytes.get() != 0);
            }
        }
        int textLength = bytes.getInt();
        out.appendText(bytes.array(), bytes.position(), textLength);
    }
}
