package dev.tally.archive;

import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** How far the archive trails Kafka in one archiver's partitions. Any thread may read it. */
public final class ArchiveLag {
    /** The archive had all of the partition at the time given, or this archiver took it over then. */
    public record Entry(long archived, long end, Instant completeAt) {
        public long records() {
            return Math.max(0, end - archived);
        }

        public Duration age() {
            return records() == 0 ? Duration.ZERO : Duration.between(completeAt, Instant.now());
        }
    }

    private final Map<Partition, Entry> entries = new ConcurrentHashMap<>();
    private volatile boolean waiting;

    public Map<Partition, Entry> entries() {
        return Map.copyOf(entries);
    }

    /** Whether the place, Kafka or the registry is failing, or a partition has stopped. */
    public boolean isWaiting() {
        return waiting;
    }

    void waiting(boolean now) {
        waiting = now;
    }

    void archived(Partition partition, long offset) {
        entries.merge(
                partition,
                new Entry(offset, offset, Instant.now()),
                (old, complete) -> offset >= old.end() ? complete : new Entry(offset, old.end(), old.completeAt()));
    }

    void updateEnds(TopicLog.Bounds bounds) {
        bounds.extents()
                .forEach((partition, extent) -> entries.computeIfPresent(
                        partition,
                        (unused, old) -> new Entry(
                                old.archived(), extent.end(), old.records() == 0 ? bounds.time() : old.completeAt())));
    }

    void remove(Partition partition) {
        entries.remove(partition);
    }
}
