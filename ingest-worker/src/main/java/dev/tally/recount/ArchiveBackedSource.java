package dev.tally.recount;

import dev.tally.event.Partition;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RecordSource;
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
public final class ArchiveBackedSource implements RecordSource, AutoCloseable {
    private final KafkaSource kafka;
    private final Map<Partition, PartitionReader> feeds = new HashMap<>();
    private final Set<Partition> handedOver = new HashSet<>();

    public ArchiveBackedSource(ArchiveBackedLog log, KafkaSettings settings) {
        Map<Partition, ContiguousRange> stretches = log.route.stretches();
        stretches.keySet().forEach(partition -> feeds.put(partition, new PartitionReader(partition, log)));
        kafka = KafkaSource.outsideGroups(
                settings.toTheEnd(),
                feeds.keySet().stream().filter(each -> log.stretch(each).live()).toList());
    }

    /** The offset that reading will not pass, as far as is known yet. */
    public long halt(Partition partition) {
        return feed(partition).halt();
    }

    void haltAt(Partition partition, long offset) {
        feed(partition).haltAt(offset);
    }

    @Override
    public void subscribe(Listener listener) {
        listener.assigned(feeds.keySet());
    }

    @Override
    public List<PartitionRecords> poll(Set<Partition> wanted, Duration timeout) {
        Set<Partition> fromKafka = new HashSet<>();
        List<PartitionRecords> slices = new ArrayList<>();
        for (Partition partition : wanted) {
            PartitionReader feed = feed(partition);
            if (feed.isHungry() && feed.isInFiles()) {
                feed.readFromFiles();
            } else if (feed.isHungry()) {
                fromKafka.add(partition);
                if (handedOver.add(partition)) {
                    kafka.seek(partition, feed.next(), feed.epoch());
                }
            }
            feed.deliver().ifPresent(slices::add);
        }
        Duration wait = slices.isEmpty() ? timeout : Duration.ZERO;
        if (fromKafka.isEmpty()) {
            LockSupport.parkNanos(wait.toNanos());
            return slices;
        }
        for (KafkaPartitionRecords fetched : kafka.fetch(fromKafka, wait)) {
            PartitionReader feed = feed(fetched.partition());
            feed.hold(fetched.records(), fetched.endOffset(), fetched.endEpoch());
            feed.deliver().ifPresent(slices::add);
        }
        return slices;
    }

    @Override
    public void seek(Partition partition, long offset, int epoch) {
        handedOver.remove(partition);
        feed(partition).seek(offset, epoch);
    }

    /** The group's offsets are its workers' to commit. */
    @Override
    public void commit(Map<Partition, Long> offsets, boolean wait) {}

    private PartitionReader feed(Partition partition) {
        return Objects.requireNonNull(feeds.get(partition));
    }

    @Override
    public void close() {
        feeds.values().forEach(PartitionReader::close);
        kafka.close();
    }
}
