package dev.tally.archive;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Kafka's records in an Avro container, field by field as {@code record.avsc} has them. */
final class RecordFormat
        implements DatumWriter<ConsumerRecord<ByteBuffer, ByteBuffer>>,
                DatumReader<ConsumerRecord<ByteBuffer, ByteBuffer>> {

    private static final String VERSION_KEY = "tally.format";
    private static final String VERSION = "1";
    private static final Schema SCHEMA = loadSchema();

    private final String topicId;

    private RecordFormat(String topicId) {
        this.topicId = topicId;
    }

    static DataFileWriter<ConsumerRecord<ByteBuffer, ByteBuffer>> writer(
            OutputStream out, String topicId, int blockBytes) throws IOException {
        return new DataFileWriter<ConsumerRecord<ByteBuffer, ByteBuffer>>(new RecordFormat(topicId))
                .setCodec(CodecFactory.zstandardCodec(CodecFactory.DEFAULT_ZSTANDARD_LEVEL, true))
                .setSyncInterval(blockBytes)
                .setMeta(VERSION_KEY, VERSION)
                .create(SCHEMA, out);
    }

    static DataFileStream<ConsumerRecord<ByteBuffer, ByteBuffer>> reader(InputStream in, String topicId)
            throws IOException {
        DataFileStream<ConsumerRecord<ByteBuffer, ByteBuffer>> records =
                new DataFileStream<>(in, new RecordFormat(topicId));
        if (!VERSION.equals(records.getMetaString(VERSION_KEY)) || !SCHEMA.equals(records.getSchema())) {
            throw new IOException("it is not in format " + VERSION + ", the one that this Tally reads");
        }
        return records;
    }

    @Override
    public void setSchema(Schema always) {}

    @Override
    public void write(ConsumerRecord<ByteBuffer, ByteBuffer> record, Encoder out) throws IOException {
        out.writeString(record.topic());
        out.writeString(topicId);
        out.writeInt(record.partition());
        out.writeLong(record.offset());
        out.writeInt(record.leaderEpoch().orElse(-1));
        out.writeLong(record.timestamp());
        out.writeBoolean(record.timestampType() == TimestampType.LOG_APPEND_TIME);
        writeBytes(record.key(), out);
        writeBytes(record.value(), out);
        Header[] headers = record.headers().toArray();
        out.writeArrayStart();
        out.setItemCount(headers.length);
        for (Header header : headers) {
            out.startItem();
            out.writeString(header.key());
            writeBytes(Utils.wrapNullable(header.value()), out);
        }
        out.writeArrayEnd();
    }

    private static void writeBytes(@Nullable ByteBuffer bytes, Encoder out) throws IOException {
        out.writeIndex(bytes == null ? 0 : 1);
        if (bytes != null) {
            out.writeBytes(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        }
    }

    @Override
    public ConsumerRecord<ByteBuffer, ByteBuffer> read(
            @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> reuse, Decoder in) throws IOException {
        String topic = in.readString();
        in.skipString();
        int partition = in.readInt();
        long offset = in.readLong();
        int epoch = in.readInt();
        long timestamp = in.readLong();
        TimestampType type = in.readBoolean() ? TimestampType.LOG_APPEND_TIME : TimestampType.CREATE_TIME;
        ByteBuffer key = readBytes(in);
        ByteBuffer value = readBytes(in);
        Headers headers = new RecordHeaders();
        for (long count = in.readArrayStart(); count > 0; count = in.arrayNext()) {
            for (long i = 0; i < count; i++) {
                headers.add(in.readString(), Utils.toNullableArray(readBytes(in)));
            }
        }
        return new ConsumerRecord<>(
                topic,
                partition,
                offset,
                timestamp,
                type,
                key == null ? ConsumerRecord.NULL_SIZE : key.remaining(),
                value == null ? ConsumerRecord.NULL_SIZE : value.remaining(),
                key,
                value,
                headers,
                epoch < 0 ? Optional.empty() : Optional.of(epoch));
    }

    private static @Nullable ByteBuffer readBytes(Decoder in) throws IOException {
        return in.readIndex() == 0 ? null : in.readBytes(null);
    }

    private static Schema loadSchema() {
        try (InputStream in = Objects.requireNonNull(RecordFormat.class.getResourceAsStream("record.avsc"))) {
            return new Schema.Parser().parse(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
