package dev.tally.ingest.log;

import dev.tally.event.Partition;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A member of the consumer group. Used by one thread. */
public interface RecordSource {
    /** Called from within {@link #poll}. */
    interface Listener {
        void assigned(Collection<Partition> partitions);

        /** If this is not orderly, another member may have them already. */
        void revoked(Collection<Partition> partitions, boolean orderly);
    }

    void subscribe(Listener listener);

    /**
     * Keeps the membership alive, and reads from the wanted partitions, each of which has been sought. It may also
     * give what it had already read of others.
     *
     * @throws dev.tally.fault.UnavailableException after which every partition must be sought again
     */
    List<PartitionRecords> poll(Set<Partition> wanted, Duration timeout);

    /** The epoch, unless negative, is that of the record before, by which a truncation is noticed. */
    void seek(Partition partition, long offset, int epoch);

    /** Feeds lag dashboards. Nothing is read back from it, so a failure is passed over. */
    void commit(Map<Partition, Long> offsets, boolean wait);
}
