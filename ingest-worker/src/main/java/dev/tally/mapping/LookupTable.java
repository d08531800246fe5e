package dev.tally.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.fault.SettingException;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * An immutable table of texts in one array, at about a fifth of a HashMap's memory. That array is also its stored form:
 * for each row a key and a value, each as two bytes of length and then UTF-8.
 */
public final class LookupTable extends AbstractMap<String, String> {
    public static final int MAX_BYTES = 128 << 20;

    private static final Hasher64 HASH = Hashing.komihash5_0();

    private byte[] content;
    private int length;
    /** Open addressing: one more than a row's start, or 0 in a free slot. */
    private int[] slots = new int[16];

    private int rows;
    private String digest = "";

    private LookupTable(byte[] content) {
        this.content = content;
    }

    /** Empty if the content is not that of the digest. */
    public static Optional<LookupTable> of(byte[] content, String digest) {
        if (!DigestUtils.sha256Hex(content).equals(digest)) {
            return Optional.empty();
        }
        LookupTable table = new LookupTable(content);
        table.digest = digest;
        while (table.length < content.length) {
            table.indexNextRow();
        }
        return Optional.of(table);
    }

    public static final class Builder {
        private final LookupTable table = new LookupTable(new byte[1024]);

        /** Returns the value that the key already has, which stays; or null if the row was added. */
        public @Nullable String add(String key, String value) {
            String earlier = table.get(key);
            if (earlier == null) {
                byte[] keyBytes = key.getBytes(UTF_8);
                byte[] valueBytes = value.getBytes(UTF_8);
                if (Math.max(keyBytes.length, valueBytes.length) > RecordLimits.ID_BYTES) {
                    throw new SettingException("has a cell of over " + RecordLimits.ID_BYTES + " bytes");
                }
                int size = 2 * Short.BYTES + keyBytes.length + valueBytes.length;
                int end = table.length + size;
                if (end > MAX_BYTES) {
                    throw new SettingException("takes the table past " + (MAX_BYTES >> 20) + " MiB");
                }
                if (end > table.content.length) {
                    table.content = Arrays.copyOf(table.content, Math.min(MAX_BYTES, end + end / 2));
                }
                ByteBuffer.wrap(table.content, table.length, size)
                        .putShort((short) keyBytes.length)
                        .put(keyBytes)
                        .putShort((short) valueBytes.length)
                        .put(valueBytes);
                table.indexNextRow();
            }
            return earlier;
        }

        /** Ends the builder's use. */
        public LookupTable build() {
            table.content = Arrays.copyOf(table.content, table.length);
            table.digest = DigestUtils.sha256Hex(table.content);
            return table;
        }
    }

    private void indexNextRow() {
        if (++rows > slots.length / 2) {
            slots = new int[2 * slots.length];
            rowStarts().forEach(this::index);
        }
        index(length);
        length = after(after(length));
    }

    private void index(int row) {
        slots[slot(content, row + Short.BYTES, after(row))] = row + 1;
    }

    private IntStream rowStarts() {
        return IntStream.iterate(0, row -> row < length, row -> after(after(row)));
    }

    /** The key's slot, or the free one where it would go. */
    private int slot(byte[] key, int from, int to) {
        int slot = (int) HASH.hashBytesToLong(key, from, to - from) & (slots.length - 1);
        while (slots[slot] != 0) {
            int row = slots[slot] - 1;
            if (Arrays.equals(content, row + Short.BYTES, after(row), key, from, to)) {
                break;
            }
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private int after(int text) {
        return text + Short.BYTES + ((content[text] & 0xFF) << Byte.SIZE | (content[text + 1] & 0xFF));
    }

    private String textAt(int text) {
        return new String(content, text + Short.BYTES, after(text) - text - Short.BYTES, UTF_8);
    }

    /** The SHA-256 of the content, in hexadecimal. */
    public String digest() {
        return digest;
    }

    /** Not a copy, so it must not be changed. */
    public byte[] content() {
        return content;
    }

    @Override
    public @Nullable String get(@Nullable Object key) {
        if (!(key instanceof String text)) {
            return null;
        }
        byte[] bytes = text.getBytes(UTF_8);
        int row = slots[slot(bytes, 0, bytes.length)] - 1;
        return row < 0 ? null : textAt(after(row));
    }

    @Override
    public boolean containsKey(@Nullable Object key) {
        return get(key) != null;
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Entry<String, String>> iterator() {
                return rowStarts()
                        .mapToObj(row -> Map.entry(textAt(row), textAt(after(row))))
                        .iterator();
            }

            @Override
            public int size() {
                return rows;
            }
        };
    }

    /** Not its rows, which would swamp a message. */
    @Override
    public String toString() {
        return "a table of " + rows + " rows";
    }
}
