package dev.tally.store.owner;

import dev.tally.event.Series;
import dev.tally.fault.TallyException;
import dev.tally.redis.Resp;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.zip.CRC32;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * The head of an owner's pages. Pages hold packed months by key, spread by linear hashing, so that adding or finding a key
 * touches one small page however many there are. While all fit in one page, the head is that page.
 *
 * @param pages how many there are; 0 if the head holds the entries itself
 * @param bytes of all pages together
 */
public record PackedPages(int pages, long bytes) {
    public static final int PAGE_BYTES = 4_096;
    /** No page begins so, as no key is empty. */
    private static final byte HEAD_MARK = 0;

    private static final int HEAD_BYTES = 1 + Integer.BYTES + 2 * Long.BYTES;

    public static PackedPages parse(byte[] head) {
        if (head.length == 0 || head[0] != HEAD_MARK) {
            return new PackedPages(0, head.length);
        }
        if (head.length != HEAD_BYTES) {
            throw damaged();
        }
        ByteBuffer numbers = ByteBuffer.wrap(head);
        return new PackedPages(numbers.getInt(1), numbers.getLong(1 + Integer.BYTES));
    }

    /** It ends in a random number, so that an unchanged head shows that no page has changed. */
    public byte[] newHead() {
        return ByteBuffer.allocate(HEAD_BYTES)
                .put(HEAD_MARK)
                .putInt(pages)
                .putLong(bytes)
                .putLong(ThreadLocalRandom.current().nextLong())
                .array();
    }

    /**
     * The key of a counter. That of a value includes the event if the series has no name, so that a flood of events does not
     * gather under one key.
     *
     * @param value empty for the owner's own count
     */
    public static String key(String series, boolean named, String value) {
        if (value.isEmpty()) {
            return Series.parse(series).event();
        }
        return named ? keyOfValue(value) : Series.parse(series).event() + keyOfValue(value);
    }

    public static String keyOfValue(String value) {
        return Series.SEPARATOR + value;
    }

    /** Empty if the key is of the owner's own counts. */
    public static String valueIn(String key) {
        int separator = key.indexOf(Series.SEPARATOR);
        return separator < 0 ? "" : key.substring(separator + 1);
    }

    public static int hash(String key) {
        CRC32 crc = new CRC32();
        crc.update(Resp.utf8(key));
        return (int) crc.getValue();
    }

    /** Only if there are pages. */
    public int pageOf(int hash) {
        int half = Integer.highestOneBit(pages);
        int page = hash & (2 * half - 1);
        return page < pages ? page : page - half;
    }

    /** Gives each key of a page with its packed month. */
    public static void readEntries(byte[] page, BiConsumer<String, byte[]> consumer) {
        BinaryDecoder in = DecoderFactory.get().binaryDecoder(page, null);
        try {
            while (!in.isEnd()) {
                consumer.accept(new String(readBytes(in, page), StandardCharsets.UTF_8), readBytes(in, page));
            }
        } catch (IOException e) {
            throw damaged();
        }
    }

    private static byte[] readBytes(BinaryDecoder in, byte[] page) throws IOException {
        int length = in.readInt();
        if (length <= 0 || length > page.length) {
            throw damaged();
        }
        byte[] bytes = new byte[length];
        in.readFixed(bytes);
        return bytes;
    }

    public static byte[] page(Map<String, byte[]> entries) {
        ByteArrayOutputStream page = new ByteArrayOutputStream();
        Encoder out = EncoderFactory.get().directBinaryEncoder(page, null);
        try {
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                out.writeString(entry.getKey());
                out.writeBytes(entry.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return page.toByteArray();
    }

    private static TallyException damaged() {
        return new TallyException("A page of counts in the store is damaged: it does not follow the packed format");
    }
}
