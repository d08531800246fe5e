package dev.tally.recount;

import dev.tally.archive.ArchiveFile;
import dev.tally.archive.ArchiveFileReader;
import dev.tally.event.Partition;
import dev.tally.kafka.DeadLetterHeaders;
import dev.tally.kafka.KafkaPartitionRecords;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/** One partition's records in order, each once, whether they come from a file or from Kafka. */
final class PartitionReader implements AutoCloseable {
    final Partition partition;

    private final ArchiveBackedLog log;
    private final ContiguousRange range;
    private final boolean replay;
    private @Nullable ArchiveFileReader reader;
    private List<ConsumerRecord<ByteBuffer, ByteBuffer>> buffered = List.of();
    private long delivered;
    private long next;
    private int epoch;
    private long stopOffset;

    PartitionReader(Partition partition, ArchiveBackedLog log) {
        this.partition = partition;
        this.log = log;
        range = log.range(partition);
        replay = log.isReplay(partition.topic());
        stopOffset = range.end();
    }

    void seek(long offset, int epochBefore) {
        close();
        buffered = List.of();
        delivered = offset;
        next = offset;
        epoch = epochBefore;
    }

    /** The offset that is not delivered, nor any after it. */
    long stopOffset() {
        return stopOffset;
    }

    void stopAt(long offset) {
        stopOffset = offset;
    }

    /** The offset to be read next, from wherever. */
    long next() {
        return next;
    }

    int epoch() {
        return epoch;
    }

    /** Whether it has delivered all that it read, and may read on. */
    boolean needsRecords() {
        return delivered == next && next < stopOffset;
    }

    boolean isInFiles() {
        return next < range.filesEnd();
    }

    void readFromFiles() {
        if (reader == null) {
            reader = log.catalog.open(range.fileAt(next).orElseThrow());
        }
        ArchiveFile file = reader.file();
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = reader.next(next);
        if (records.isEmpty()) {
            buffer(records, file.end(), file.epoch());
            close();
        } else {
            ConsumerRecord<ByteBuffer, ByteBuffer> last = records.get(records.size() - 1);
            buffer(records, last.offset() + 1, last.leaderEpoch().orElse(-1));
        }
        // Kafka was truncated here, and has other records from here on.
        if (next > range.filesEnd()) {
            buffer(buffered.subList(0, countBelow(range.filesEnd())), range.filesEnd(), -1);
            close();
        }
    }

    void buffer(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, long end, int endEpoch) {
        buffered = records;
        next = end;
        epoch = endEpoch;
        if (replay) {
            // Whether a replayed copy counts depends on its original, which must be counted first.
            records.stream()
                    .filter(copy ->
                            DeadLetterHeaders.places(copy.headers()).stream().anyMatch(log.plan::endsBefore))
                    .findFirst()
                    .ifPresent(copy -> stopOffset = Math.min(stopOffset, copy.offset()));
        }
    }

    /** What is buffered, as far as the stop offset. */
    Optional<KafkaPartitionRecords> deliver() {
        long end = Math.min(next, stopOffset);
        if (end <= delivered) {
            return Optional.empty();
        }
        int count = countBelow(end);
        Optional<Integer> endEpoch = end == next && epoch >= 0 ? Optional.of(epoch) : Optional.empty();
        KafkaPartitionRecords batch = new KafkaPartitionRecords(
                partition, buffered.subList(0, count), new OffsetAndMetadata(end, endEpoch, ""), replay);
        buffered = buffered.subList(count, buffered.size());
        delivered = end;
        return Optional.of(batch);
    }

    private int countBelow(long offset) {
        int count = buffered.size();
        while (count > 0 && buffered.get(count - 1).offset() >= offset) {
            count--;
        }
        return count;
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }
}
