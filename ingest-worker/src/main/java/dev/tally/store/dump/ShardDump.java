package dev.tally.store.dump;

import dev.tally.event.Partition;
import dev.tally.redis.Resp;
import dev.tally.store.format.Generation;
import dev.tally.store.format.Holes;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Layout;
import dev.tally.store.format.Position;
import dev.tally.store.migrate.FormatMigration;
import dev.tally.store.shard.ShardState;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** All of one shard at one instant, in a form that depends on no server, topology or store name. */
public final class ShardDump {
    private static final int BUFFER_BYTES = 1 << 16;

    private final Map<String, List<byte[]>> keys;
    private final Map<String, String> meta;

    /** By key name: a hash's fields and values in turn, or the members of a sorted set or a list. */
    ShardDump(Map<String, List<byte[]>> keys) {
        this.keys = keys;
        meta = Resp.hash(Objects.requireNonNull(keys.get(KeyNames.META)));
    }

    /** For bytes that have passed their checksum. */
    public static ShardDump decode(byte[] bytes) {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes), BUFFER_BYTES)) {
            Map<String, List<byte[]>> keys = new TreeMap<>();
            Decoder decoder = DecoderFactory.get().binaryDecoder(in, null);
            for (long block = decoder.readMapStart(); block > 0; block = decoder.mapNext()) {
                for (long i = 0; i < block; i++) {
                    keys.put(decoder.readString(), readItems(decoder));
                }
            }
            return new ShardDump(FormatMigration.ofBackup(keys));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<byte[]> readItems(Decoder decoder) throws IOException {
        List<byte[]> items = new ArrayList<>();
        for (long block = decoder.readArrayStart(); block > 0; block = decoder.arrayNext()) {
            for (long i = 0; i < block; i++) {
                ByteBuffer item = decoder.readBytes(null);
                byte[] bytes = new byte[item.remaining()];
                item.get(bytes);
                items.add(bytes);
            }
        }
        return items;
    }

    /** An Avro map of arrays of bytes. Avro's generic form would double the memory that a shard takes. */
    public byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new QuickGzip(bytes)) {
            Encoder encoder = EncoderFactory.get().binaryEncoder(out, null);
            encoder.writeMapStart();
            encoder.setItemCount(keys.size());
            for (Map.Entry<String, List<byte[]>> key : keys.entrySet()) {
                encoder.startItem();
                encoder.writeString(key.getKey());
                writeItems(encoder, key.getValue());
            }
            encoder.writeMapEnd();
            encoder.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void writeItems(Encoder encoder, List<byte[]> items) throws IOException {
        encoder.writeArrayStart();
        encoder.setItemCount(items.size());
        for (byte[] item : items) {
            encoder.startItem();
            encoder.writeBytes(item);
        }
        encoder.writeArrayEnd();
    }

    public Layout layout() {
        return Layout.parse(layoutText());
    }

    private String layoutText() {
        return meta.getOrDefault("layout", "");
    }

    public Map<Partition, Position> positions() {
        return ShardState.positions(meta, new HashMap<>());
    }

    /** The text of each mapping that the shard has counted by. */
    public List<String> mappings() {
        return meta.entrySet().stream()
                .filter(field -> field.getKey().startsWith(ShardState.MAPPING))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** How many stretches of records the shard lacks for good. */
    public int holes() {
        return Holes.causes(meta.getOrDefault("holes", "")).size();
    }

    /** The epoch milliseconds up to which records were gone when the store began, or 0. */
    public long missedUntil() {
        Instant time = Holes.parseTime(
                meta.getOrDefault("origin", "").lines().findFirst().orElse("0"));
        return time == null ? 0 : time.toEpochMilli();
    }

    public int format() {
        return Layout.formatOf(layoutText());
    }

    /** The keys, with meta last and these of its fields replaced. */
    List<Map.Entry<String, List<byte[]>>> keysWith(Map<String, String> fields) {
        Map<String, String> changed = new HashMap<>(meta);
        changed.putAll(fields);
        changed.keySet().removeAll(List.of("leftover", "recount", Generation.SUCCESSOR));
        List<byte[]> items = new ArrayList<>();
        changed.forEach((field, value) -> items.addAll(Resp.arguments(field, value)));
        List<Map.Entry<String, List<byte[]>>> entries = new ArrayList<>(keys.entrySet());
        entries.removeIf(key -> key.getKey().equals(KeyNames.META));

        entries.add(Map.entry(KeyNames.META, items));
        return entries;
    }

    /** Packed months hardly compress, however long it is tried. */
    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(OutputStream out) throws IOException {
            super(out, BUFFER_BYTES);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
