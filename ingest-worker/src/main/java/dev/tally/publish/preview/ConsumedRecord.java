package dev.tally.publish.preview;

import dev.tally.event.RawRecord;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A record from Kafka, to be decoded as one of {@code topic} with this {@code timestamp}. */
public record ConsumedRecord(ConsumerRecord<byte[], byte[]> record, String topic, long timestamp) implements RawRecord {
    @Override
    public @Nullable ByteBuffer key() {
        return record.key() == null ? null : ByteBuffer.wrap(record.key());
    }

    @Override
    public @Nullable ByteBuffer value() {
        return record.value() == null ? null : ByteBuffer.wrap(record.value());
    }

    @Override
    public byte @Nullable [] header(String name) {
        Header header = record.headers().lastHeader(name);
        return header == null ? null : header.value();
    }
}
