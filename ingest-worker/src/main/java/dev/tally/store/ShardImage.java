package dev.tally.store;

import dev.tally.event.Partition;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** All of one shard at one instant, in a form that depends on no server, topology or store name. */
public final class ShardImage {
    private static final Schema SCHEMA = Schema.createMap(Schema.createArray(Schema.create(Schema.Type.BYTES)));
    private static final int BUFFER_BYTES = 1 << 16;

    private final Map<String, List<byte[]>> keys;
    private final Map<String, String> meta;

    /** By key name: a hash's fields and values in turn, an index's members and sketches in turn, or the members
     * of a sorted set or a list. */
    ShardImage(Map<String, List<byte[]>> keys) {
        this.keys = keys;
        meta = Wire.hash(Objects.requireNonNull(keys.get(Keys.META)));
    }

    /** For bytes that have passed their checksum. */
    public static ShardImage decode(byte[] bytes) {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes), BUFFER_BYTES)) {
            Map<String, List<byte[]>> keys = new TreeMap<>();
            new GenericDatumReader<Map<CharSequence, List<ByteBuffer>>>(SCHEMA)
                    .read(null, DecoderFactory.get().binaryDecoder(in, null))
                    .forEach((name, items) -> keys.put(
                            name.toString(),
                            items.stream().map(ShardImage::bytes).toList()));
            return new ShardImage(keys);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] bytes(ByteBuffer item) {
        byte[] bytes = new byte[item.remaining()];
        item.get(bytes);
        return bytes;
    }

    public byte[] encode() {
        Map<String, List<ByteBuffer>> wrapped = new TreeMap<>();
        keys.forEach((name, items) ->
                wrapped.put(name, items.stream().map(ByteBuffer::wrap).toList()));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new QuickGzip(bytes)) {
            Encoder encoder = EncoderFactory.get().binaryEncoder(out, null);
            new GenericDatumWriter<>(SCHEMA).write(wrapped, encoder);
            encoder.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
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

    List<String> indexes() {
        return keys.keySet().stream().filter(Keys::isIndex).toList();
    }

    /** The keys under their new names, with meta last and these of its fields replaced. */
    List<Map.Entry<String, List<byte[]>>> keysWith(Map<String, String> fields, UnaryOperator<String> newName) {
        Map<String, String> changed = new HashMap<>(meta);
        changed.putAll(fields);
        changed.remove("uvDiscards");
        changed.computeIfPresent(
                "keys",
                (field, names) ->
                        Arrays.stream(names.split(" ", -1)).map(newName).collect(Collectors.joining(" ")));
        List<byte[]> items = new ArrayList<>();
        changed.forEach((field, value) -> items.addAll(Wire.arguments(field, value)));
        List<Map.Entry<String, List<byte[]>>> entries = new ArrayList<>(keys.entrySet());
        entries.removeIf(key -> key.getKey().equals(Keys.META));
        entries.replaceAll(key -> Map.entry(newName.apply(key.getKey()), key.getValue()));
        entries.add(Map.entry(Keys.META, items));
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
