package dev.tally.recount;

import dev.tally.event.Partition;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.kafka.KafkaPartitionRecords;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.KafkaSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Reads all of a {@link ArchiveBackedLog}'s partitions, outside any group. */
public final class ArchiveBackedSource implements BoundedSource, AutoCloseable {
    private final KafkaSource kafka;
    private final Map<Partition, PartitionReader> readers = new HashMap<>();
    private final Set<Partition> readingKafka = new HashSet<>();

    public ArchiveBackedSource(ArchiveBackedLog log, KafkaSettings settings) {
        Map<Partition, ContiguousRange> ranges = log.plan.ranges();
        ranges.keySet().forEach(partition -> readers.put(partition, new PartitionReader(partition, log)));
        kafka = KafkaSource.outsideGroups(
                settings.toTheEnd(),
                readers.keySet().stream().filter(each -> log.range(each).live()).toList());
    }

    /** The offset that reading will not pass, as far as is known yet. */
    public long stopOffset(Partition partition) {
        return reader(partition).stopOffset();
    }

    @Override
    public void stopAt(Partition partition, long offset) {
        reader(partition).stopAt(offset);
    }

    @Override
    public void subscribe(Listener listener) {
        listener.assigned(readers.keySet());
    }

    @Override
    public List<PartitionRecords> poll(Set<Partition> wanted, Duration timeout) {
        Set<Partition> fromKafka = new HashSet<>();
        List<PartitionRecords> batches = new ArrayList<>();
        for (Partition partition : wanted) {
            PartitionReader reader = reader(partition);
            if (reader.needsRecords() && reader.isInFiles()) {
                reader.readFromFiles();
            } else if (reader.needsRecords()) {
                fromKafka.add(partition);
                if (readingKafka.add(partition)) {
                    kafka.seek(partition, reader.next(), reader.epoch());
                }
            }
            reader.deliver().ifPresent(batches::add);
        }
        Duration wait = batches.isEmpty() ? timeout : Duration.ZERO;
        if (fromKafka.isEmpty()) {
            LockSupport.parkNanos(wait.toNanos());
            return batches;
        }
        for (KafkaPartitionRecords fetched : kafka.fetch(fromKafka, wait)) {
            PartitionReader reader = reader(fetched.partition());
            reader.buffer(fetched.records(), fetched.endOffset(), fetched.endEpoch());
            reader.deliver().ifPresent(batches::add);
        }
        return batches;
    }

    @Override
    public void seek(Partition partition, long offset, int epoch) {
        readingKafka.remove(partition);
        reader(partition).seek(offset, epoch);
    }

    /** The group's offsets are its workers' to commit. */
    @Override
    public void commit(Map<Partition, Long> offsets, boolean wait) {}

    private PartitionReader reader(Partition partition) {
        return Objects.requireNonNull(readers.get(partition));
    }

    @Override
    public void close() {
        readers.values().forEach(PartitionReader::close);
        kafka.close();
    }
}
