package dev.tally.http.api;

import dev.tally.query.rows.DataRows;
import java.io.ByteArrayOutputStream;
import java.io.OutputStreamWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns rows into the chunks of a reply. */
final class RowChunks {
    static final int CHUNK_BYTES = 64 * 1024;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final DataRows rows;

    RowChunks(RowFormat format, List<String> columns) {
        rows = format.open(new OutputStreamWriter(bytes, StandardCharsets.UTF_8), columns);
    }

    void add(@Nullable Object[] row) {
        rows.add(row);
    }

    boolean isFull() {
        return bytes.size() >= CHUNK_BYTES;
    }

    ByteBuffer take() {
        ByteBuffer chunk = ByteBuffer.wrap(bytes.toByteArray());
        bytes.reset();
        return chunk;
    }

    ByteBuffer takeLast() {
        rows.close();
        return take();
    }

    /** Runs the steps, each of which adds some rows, only as chunks are asked for. */
    Iterator<ByteBuffer> madeBy(Iterator<Runnable> steps) {
        return new Iterator<>() {
            private boolean ended;

            @Override
            public boolean hasNext() {
                return !ended;
            }

            @Override
            public ByteBuffer next() {
                while (steps.hasNext() && !isFull()) {
                    steps.next().run();
                }
                ended = !steps.hasNext();
                return ended ? takeLast() : take();
            }
        };
    }
}
