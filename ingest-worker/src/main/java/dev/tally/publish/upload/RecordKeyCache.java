package dev.tally.publish.upload;

import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The keys of a file's good records, in order and as many as fit, so that sending need not decode them again. */
final class RecordKeyCache {
    private static final int ENTRY_HEADER_BYTES = Long.BYTES + Short.BYTES;

    private final long maxBytes;
    /** For each record, its hash, the key's length and the key. */
    private ByteBuffer entries = ByteBuffer.allocate(0);

    private int readPosition;
    private boolean full;

    RecordKeyCache(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    void add(byte[] record, byte[] key) {
        int needed = entries.position() + ENTRY_HEADER_BYTES + key.length;
        full |= needed > maxBytes;
        if (full) {
            return;
        }
        if (needed > entries.capacity()) {
            entries = ByteBuffer.allocate((int) Math.min(2L * needed, maxBytes)).put(entries.flip());
        }
        entries.putLong(hash(record)).putShort((short) key.length).put(key);
    }

    /** Ask for each record in turn. Null unless it is the next that was added, as a bad or changed one is not. */
    byte @Nullable [] take(byte[] record) {
        if (readPosition == entries.position() || entries.getLong(readPosition) != hash(record)) {
            return null;
        }
        byte[] key = new byte[entries.getShort(readPosition + Long.BYTES)];
        entries.get(readPosition + ENTRY_HEADER_BYTES, key);
        readPosition += ENTRY_HEADER_BYTES + key.length;
        return key;
    }

    private static long hash(byte[] record) {
        return Hashing.xxh3_64().hashBytesToLong(record);
    }
}
