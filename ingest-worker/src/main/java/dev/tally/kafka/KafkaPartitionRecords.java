package dev.tally.kafka;

import dev.tally.event.Increments;
import dev.tally.event.Partition;
import dev.tally.event.Rejection;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RejectedAt;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** What one poll brought of one partition. */
public final class KafkaPartitionRecords implements PartitionRecords {
    private static final int RECORD_OVERHEAD = 250;
    /** Of many records only a sample is measured. A few may be large, and a sample could miss most of their bytes. */
    private static final int MANY_RECORDS = 256;

    private static final int SAMPLE_STRIDE = 17;

    private final Partition partition;
    private final List<ConsumerRecord<ByteBuffer, ByteBuffer>> records;
    private final OffsetAndMetadata end;
    private final boolean replay;
    private final long bytes;
    private int next;
    private @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> current;
    private List<RejectedAt> earlierRejections = List.of();
    private @Nullable DecodedRecords decoded;

    public KafkaPartitionRecords(
            Partition partition,
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
            OffsetAndMetadata end,
            boolean replay) {
        this.partition = partition;
        this.records = records;
        this.end = end;
        this.replay = replay;
        long total = 0;
        int stride = records.size() < MANY_RECORDS ? 1 : SAMPLE_STRIDE;
        for (int i = 0; i < records.size(); i += stride) {
            int size = RECORD_OVERHEAD
                    + records.get(i).serializedKeySize()
                    + records.get(i).serializedValueSize();
            total += (long) size * Math.min(stride, records.size() - i);
        }
        bytes = total;
    }

    /** Roughly what it takes in memory. */
    long bytes() {
        return bytes;
    }

    /** The mean size of a key and value. */
    long bytesPerRecord() {
        return records.isEmpty() ? 0 : bytes / records.size() - RECORD_OVERHEAD;
    }

    /** All of them, as Kafka has them. */
    public List<ConsumerRecord<ByteBuffer, ByteBuffer>> records() {
        return records;
    }

    /** Goes back before the first record, and keeps what some were found to count. */
    void rewind(DecodedRecords firstRecords) {
        next = 0;
        decoded = firstRecords;
    }

    /** Whether the present record was decoded ahead. If so, {@code out} has what it counts. */
    boolean takeDecoded(Increments out) {
        if (decoded == null || next > decoded.size()) {
            return false;
        }
        decoded.get(next - 1, out);
        return true;
    }

    @Override
    public boolean advance() {
        if (next == records.size()) {
            return false;
        }
        current = records.get(next++);
        if (replay) {
            earlierRejections = DeadLetterHeaders.places(current.headers());
        }
        return true;
    }

    private ConsumerRecord<ByteBuffer, ByteBuffer> record() {
        return Objects.requireNonNull(current);
    }

    @Override
    public Partition partition() {
        return partition;
    }

    @Override
    public String topic() {
        return (earlierRejections.isEmpty()
                        ? partition
                        : earlierRejections.get(0).partition())
                .topic();
    }

    @Override
    public @Nullable ByteBuffer key() {
        return record().key();
    }

    @Override
    public @Nullable ByteBuffer value() {
        return record().value();
    }

    @Override
    public byte @Nullable [] header(String name) {
        Header header = record().headers().lastHeader(name);
        return header == null ? null : header.value();
    }

    @Override
    public long timestamp() {
        return replay
                ? DeadLetterHeaders.originalTimestamp(record().headers())
                : ArrivalHeader.of(record().headers(), record().timestamp());
    }

    @Override
    public long offset() {
        return record().offset();
    }

    @Override
    public int epoch() {
        return record().leaderEpoch().orElse(-1);
    }

    @Override
    public long endOffset() {
        return end.offset();
    }

    @Override
    public int endEpoch() {
        return end.leaderEpoch().orElse(-1);
    }

    @Override
    public List<RejectedAt> earlierRejections() {
        return earlierRejections;
    }

    @Override
    public DeadLetterSink.Letter toDeadLetter(RejectedAt origin, Rejection rejection) {
        List<DeadLetterSink.Header> headers = new ArrayList<>();
        for (Header header : record().headers()) {
            byte[] value = header.value();
            headers.add(new DeadLetterSink.Header(header.key(), value == null ? null : ByteBuffer.wrap(value)));
        }
        List<RejectedAt> places = new ArrayList<>(earlierRejections);
        places.add(origin);
        return new DeadLetterSink.Letter(
                copy(key()), copy(value()), headers, timestamp(), places, rejection.reason(), rejection.detail());
    }

    // A view would keep the whole fetch in memory.
    private static @Nullable ByteBuffer copy(@Nullable ByteBuffer view) {
        return view == null
                ? null
                : ByteBuffer.allocate(view.remaining()).put(view.duplicate()).flip();
    }
}
