package dev.tally.publish.files;

import dev.tally.decode.topic.Decoders;
import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.fault.TallyException;
import dev.tally.mapping.LookupTables;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.TopicRules;
import dev.tally.mapping.WireFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** The records of an Avro container as JSON, so that workers need not be given the file's schema. */
final class AvroRecords implements FileRecords, AutoCloseable {
    private final AvroAsJson converter = new AvroAsJson();
    private final DataFileReader<byte[]> container;
    private final long length;
    private final TopicRules rules;
    private final LookupTables tables;
    private final Increments unused = new Increments();
    private @Nullable RecordDecoder avroDecoder;
    private ByteBuffer block = ByteBuffer.allocate(0);
    private BinaryDecoder blockDecoder = DecoderFactory.get().binaryDecoder(new byte[0], null);
    private long recordsLeftInBlock;
    private long number;

    private record Datum(ByteBuffer value, long timestamp) implements RawRecord {
        @Override
        public String topic() {
            return Mapping.OTHER_TOPICS;
        }

        @Override
        public @Nullable ByteBuffer key() {
            return null;
        }

        @Override
        public byte @Nullable [] header(String name) {
            return null;
        }
    }

    AvroRecords(Path file, TopicRules rules, LookupTables tables) throws IOException {
        this.tables = tables;
        this.rules = rules;
        length = Files.size(file);
        try {
            container = new DataFileReader<>(file.toFile(), converter);
        } catch (AvroRuntimeException | IOException e) {
            throw corrupt(e);
        }
    }

    @Override
    public @Nullable FileRecord next() {
        try {
            while (recordsLeftInBlock == 0 && container.hasNext()) {
                recordsLeftInBlock = container.getBlockCount();
                block = container.nextBlock();
                blockDecoder = DecoderFactory.get()
                        .binaryDecoder(
                                block.array(), block.arrayOffset() + block.position(), block.remaining(), blockDecoder);
            }
            if (recordsLeftInBlock > 0) {
                return read();
            }
        } catch (AvroRuntimeException | IOException | IndexOutOfBoundsException | UnsupportedOperationException e) {
            throw corrupt(e);
        } catch (NoClassDefFoundError e) {
            throw new TallyException("the Avro codec " + container.getMetaString("avro.codec")
                    + " is not supported: use deflate, snappy, zstandard or bzip2");
        }
        // Avro's reader takes a block that is cut off for the file's end.
        if (container.previousSync() != length) {
            throw new TallyException("the Avro container is cut off after record " + number);
        }
        return null;
    }

    private FileRecord read() throws IOException {
        int start = positionInBlock();
        byte[] json = converter.read(null, blockDecoder);
        int end = positionInBlock();
        if (--recordsLeftInBlock == 0 && end != block.limit()) {
            throw new IOException("a block holds more than its records");
        }
        return FileRecord.record(++number, json, converter.wroteBase64() ? rejectionAsAvro(start, end) : null);
    }

    private int positionInBlock() throws IOException {
        return block.limit() - blockDecoder.inputStream().available();
    }

    /** Base64 would pass for text, so a record that needed it is also decoded as a worker would decode its Avro. */
    private @Nullable Rejection rejectionAsAvro(int start, int end) {
        if (avroDecoder == null) {
            var bare = new Mapping(
                    Map.of(Mapping.OTHER_TOPICS, rules),
                    WireFormat.AVRO_BARE,
                    List.of(container.getSchema().toString()),
                    false,
                    0);
            avroDecoder = new Decoders(null).create(bare.withTables(tables), ZoneOffset.UTC);
        }
        try {
            avroDecoder.decode(new Datum(block.slice(start, end - start), System.currentTimeMillis()), unused);
            return null;
        } catch (Rejection e) {
            return e;
        }
    }

    private TallyException corrupt(Exception e) {
        String cause = e.getMessage() == null ? "it is cut off" : e.getMessage();
        return new TallyException("the Avro container cannot be read after record " + number + ": " + cause, e);
    }

    @Override
    public void close() throws IOException {
        container.close();
    }
}
