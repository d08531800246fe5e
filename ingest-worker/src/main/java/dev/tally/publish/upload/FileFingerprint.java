package dev.tally.publish.upload;

import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The smallest hashes of a file's records, by which it is recognised after it has been corrected or has grown. */
public final class FileFingerprint {
    private static final int MAX_HASHES = 256;

    /** Each record shifts the hash of those before it by this much, so that it covers the last 16. */
    private static final int ROLLING_HASH_SHIFT = 4;

    private final NavigableSet<Long> hashes = new TreeSet<>();
    private long largest = Long.MAX_VALUE;
    private long rollingHash;
    private long records;

    static FileFingerprint parse(byte[] bytes) {
        FileFingerprint fingerprint = new FileFingerprint();
        for (ByteBuffer in = ByteBuffer.wrap(bytes); in.remaining() >= Long.BYTES; ) {
            fingerprint.offer(in.getLong());
        }
        return fingerprint;
    }

    byte[] bytes() {
        ByteBuffer out = ByteBuffer.allocate(hashes.size() * Long.BYTES);
        hashes.forEach(out::putLong);
        return out.array();
    }

    /** A record with neither a time nor an id looks like any later event, so it is known by those before it too. */
    void add(byte[] record, boolean distinctive) {
        long hash = Hashing.xxh3_64().hashBytesToLong(record);
        rollingHash = (rollingHash << ROLLING_HASH_SHIFT) + hash;
        records++;
        if (distinctive) {
            offer(hash);
        } else if (records >= Long.SIZE / ROLLING_HASH_SHIFT) {
            offer(Hashing.xxh3_64().hashLongToLong(rollingHash));
        }
    }

    private void offer(long hash) {
        if (hash < largest && hashes.add(hash) && hashes.size() >= MAX_HASHES) {
            if (hashes.size() > MAX_HASHES) {
                hashes.pollLast();
            }
            largest = hashes.last();
        }
    }

    /** Whether the files share records. One alone may well have happened twice. */
    public boolean overlaps(FileFingerprint other) {
        return hashes.stream().filter(other.hashes::contains).count() > 1;
    }
}
