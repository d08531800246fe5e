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
    private final ContiguousRange stretch;
    private final boolean replay;
    private @Nullable ArchiveFileReader reader;
    private List<ConsumerRecord<ByteBuffer, ByteBuffer>> held = List.of();
    private long delivered;
    private long next;
    private int epoch;
    private long halt;

    PartitionReader(Partition partition, ArchiveBackedLog log) {
        this.partition = partition;
        this.log = log;
        stretch = log.stretch(partition);
        replay = log.isReplay(partition.topic());
        halt = stretch.end();
    }

    void seek(long offset, int epochBefore) {
        close();
        held = List.of();
        delivered = offset;
        next = offset;
        epoch = epochBefore;
    }

    /** The offset that is not delivered, nor any after it. */
    long halt() {
        return halt;
    }

    void haltAt(long offset) {
        halt = offset;
    }

    /** The offset to be read next, from wherever. */
    long next() {
        return next;
    }

    int epoch() {
        return epoch;
    }

    /** Whether it has nothing in hand, and wants more. */
    boolean isHungry() {
        return delivered == next && next < halt;
    }

    boolean isInFiles() {
        return next < stretch.filesEnd();
    }

    void readFromFiles() {
        if (reader == null) {
            reader = log.catalog.open(stretch.fileAt(next).orElseThrow());
        }
        ArchiveFile file = reader.file();
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = reader.next(next);
        if (records.isEmpty()) {
            hold(records, file.end(), file.epoch());
            close();
        } else {
            ConsumerRecord<ByteBuffer, ByteBuffer> last = records.get(records.size() - 1);
            hold(records, last.offset() + 1, last.leaderEpoch().orElse(-1));
        }
        // Kafka was truncated here, and has other records from here on.
        if (next > stretch.filesEnd()) {
            hold(held.subList(0, countBelow(stretch.filesEnd())), stretch.filesEnd(), -1);
            close();
        }
    }

    void hold(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, long end, int endEpoch) {
        held = records;
        next = end;
        epoch = endEpoch;
        if (replay) {
            // Whether a replayed copy counts depends on its original, which must be counted first.
            records.stream()
                    .filter(copy ->
                            DeadLetterHeaders.places(copy.headers()).stream().anyMatch(log.route::endsBefore))
                    .findFirst()
                    .ifPresent(copy -> halt = Math.min(halt, copy.offset()));
        }
    }

    /** What is in hand, as far as the halt. */
    Optional<KafkaPartitionRecords> deliver() {
        long end = Math.min(next, halt);
        if (end <= delivered) {
            return Optional.empty();
        }
        int count = countBelow(end);
        Optional<Integer> endEpoch = end == next && epoch >= 0 ? Optional.of(epoch) : Optional.empty();
        KafkaPartitionRecords slice = new KafkaPartitionRecords(
                partition, held.subList(0, count), new OffsetAndMetadata(end, endEpoch, ""), replay);
        held = held.subList(count, held.size());
        delivered = end;
        return Optional.of(slice);
    }

    private int countBelow(long offset) {
        int count = held.size();
        while (count > 0 && held.get(count - 1).offset() >= offset) {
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
