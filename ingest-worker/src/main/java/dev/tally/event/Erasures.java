package dev.tally.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which entities are erased, and up to when. It holds only hashes, as an id may be personal. Lists are joined by
 * {@link #and}, in any order and any number of times.
 */
public final class Erasures {
    public static final Erasures NONE = new Erasures(new byte[0]);
    public static final int MAX_ENTRIES = 1_000_000;

    /** The id's hash, the kind's, and a time in epoch milliseconds. */
    public static final int ENTRY_BYTES = 3 * Long.BYTES;

    static final long EVERY_KIND = 0;
    static final Hasher64 HASH = Hashing.xxh3_64();

    /** It covers the day that holds this time, and all before. */
    record Entry(long id, long kind, long timeMillis) {}

    /** Sorted, with one entry for each id and kind. */
    private final byte[] bytes;

    private Erasures(byte[] bytes) {
        this.bytes = bytes;
    }

    /** With no kind, the ids are erased under every kind. */
    public static Erasures of(Collection<String> ids, @Nullable String kind, Instant time) {
        long kindHash = kind == null ? EVERY_KIND : hash(kind);
        return of(ids.stream().map(id -> new Entry(hash(id), kindHash, time.toEpochMilli())));
    }

    /** Takes entries in any order. Empty if the bytes are no entries. */
    public static Optional<Erasures> parse(byte[] entries) {
        return entries.length % ENTRY_BYTES == 0 ? Optional.of(of(new Erasures(entries).entries())) : Optional.empty();
    }

    private static Erasures of(Stream<Entry> entries) {
        List<Entry> sorted = entries.sorted(Comparator.comparingLong(Entry::id)
                        .thenComparingLong(Entry::kind)
                        .thenComparingLong(Entry::timeMillis))
                .toList();
        ByteBuffer bytes = ByteBuffer.allocate(sorted.size() * ENTRY_BYTES);
        for (int i = 0; i < sorted.size(); i++) {
            Entry entry = sorted.get(i);
            boolean hasLater = i + 1 < sorted.size()
                    && sorted.get(i + 1).id() == entry.id()
                    && sorted.get(i + 1).kind() == entry.kind();
            if (!hasLater) {
                bytes.putLong(entry.id()).putLong(entry.kind()).putLong(entry.timeMillis());
            }
        }
        return new Erasures(Arrays.copyOf(bytes.array(), bytes.position()));
    }

    static long hash(String text) {
        return HASH.hashBytesToLong(text.getBytes(UTF_8));
    }

    public Erasures and(Erasures other) {
        if (other.size() == 0 || Arrays.equals(bytes, other.bytes)) {
            return this;
        }
        return size() == 0 ? other : of(Stream.concat(entries(), other.entries()));
    }

    Stream<Entry> entries() {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        return IntStream.range(0, size())
                .map(index -> index * ENTRY_BYTES)
                .mapToObj(
                        at -> new Entry(in.getLong(at), in.getLong(at + Long.BYTES), in.getLong(at + 2 * Long.BYTES)));
    }

    public int size() {
        return bytes.length / ENTRY_BYTES;
    }

    public byte[] toBytes() {
        return bytes.clone();
    }

    /** The size, a dash and a digest. Empty for {@link #NONE}. */
    public String version() {
        return size() == 0 ? "" : size() + "-" + HexFormat.of().toHexDigits(HASH.hashBytesToLong(bytes));
    }

    public static int sizeOf(String version) {
        return version.isEmpty() ? 0 : Integer.parseInt(version, 0, version.indexOf('-'), 10);
    }
}
