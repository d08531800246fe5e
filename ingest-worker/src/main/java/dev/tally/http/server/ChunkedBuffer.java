package dev.tally.http.server;

import dev.tally.support.MemoryBudget;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Collects a reply's bytes in chunks, and charges each full one to the request. One large array would be copied as it
 * grows, and again into a direct buffer, which the JDK then keeps for each thread that wrote it to a socket.
 */
final class ChunkedBuffer extends OutputStream {
    private static final int CHUNK_BYTES = 64 * 1024;

    private final List<ByteBuffer> chunks = new ArrayList<>();
    private final ByteArrayOutputStream open = new ByteArrayOutputStream();

    @Override
    public void write(int oneByte) {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
        if (open.size() > 0 && open.size() + length > CHUNK_BYTES) {
            MemoryBudget.charge(open.size());
            endChunk();
        }
        open.write(bytes, start, length);
    }

    /** Gives at least one chunk. Call it once. */
    List<ByteBuffer> finish() {
        endChunk();
        return chunks;
    }

    private void endChunk() {
        chunks.add(ByteBuffer.wrap(open.toByteArray()));
        open.reset();
    }
}
