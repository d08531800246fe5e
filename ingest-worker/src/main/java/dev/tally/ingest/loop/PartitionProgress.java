package dev.tally.ingest.loop;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.FencedException;
import dev.tally.ingest.read.RecordReader;
import dev.tally.ingest.resume.Resumer;
import dev.tally.ingest.resume.StopReason;
import dev.tally.support.ThrottledLog;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a worker's partitions are getting on, for its log and for other threads to read. */
public final class PartitionProgress {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionProgress.class);

    private final Map<Partition, Long> confirmed = new ConcurrentHashMap<>();
    private final Map<Partition, Long> inEveryShard = new ConcurrentHashMap<>();
    private final AtomicLong fullFlushes = new AtomicLong();
    private final Map<Partition, StopReason> stopped = new ConcurrentHashMap<>();
    private final Map<Partition, String> held = new ConcurrentHashMap<>();
    private final ThrottledLog outages = new ThrottledLog();
    private final ThrottledLog holds = new ThrottledLog();
    private volatile @Nullable String outage;
    private volatile @Nullable Set<Partition> assigned;
    private int flushesSinceFailure;

    /** Null until the worker has joined its group. */
    public @Nullable Set<Partition> assigned() {
        return assigned;
    }

    /** Why one of the partitions is held at a record, or null. */
    public @Nullable String hold() {
        return held.values().stream().findAny().orElse(null);
    }

    void own(Set<Partition> partitions) {
        assigned = Set.copyOf(partitions);
    }

    /** For each of this worker's partitions, the offset below which Redis was last known to have every record. */
    public Map<Partition, Long> confirmed() {
        return Map.copyOf(confirmed);
    }

    /** Unlike {@link #confirmed}, it leaves out what quiet shards have not been told yet. */
    public long inEveryShard(Partition partition) {
        return inEveryShard.getOrDefault(partition, 0L);
    }

    /** How many flushes have gone to every shard. */
    public long fullFlushes() {
        return fullFlushes.get();
    }

    public Map<Partition, StopReason> stopped() {
        return Map.copyOf(stopped);
    }

    /** What the worker is waiting for, or null. */
    public @Nullable String outage() {
        return outage;
    }

    boolean isStopped(Partition partition) {
        return stopped.containsKey(partition);
    }

    void resumed(Resumer.Result result) {
        // With every partition stopped, no flush will come to show that the trouble is over.
        if (result.ready().isEmpty()) {
            outage = null;
        }
        for (Partition partition : result.ready().keySet()) {
            long lowest = result.snapshot().offsets(partition).lowest();
            confirmed.put(partition, lowest);
            inEveryShard.put(partition, lowest);
            if (stopped.remove(partition) != null) {
                LOG.info("{} goes on", partition);
            }
        }
        result.stopped().forEach((partition, stop) -> {
            confirmed.put(partition, result.snapshot().offsets(partition).lowest());
            StopReason before = stopped.put(partition, stop);
            if (before == null || before.kind() != stop.kind()) {
                LOG.error("Stopped {}. {}", partition, stop.advice());
            }
        });
    }

    void flushed(Map<Partition, Long> offsets, boolean toEveryShard) {
        if (toEveryShard) {
            inEveryShard.putAll(offsets);
            fullFlushes.incrementAndGet();
        }
        offsets.forEach((partition, offset) -> {
            if (!offset.equals(confirmed.put(partition, offset))) {
                held.remove(partition);
            }
        });
        outage = null;
        // The first flush after a resume is often empty, and proves little.
        if (++flushesSinceFailure == 2) {
            outages.resolve("Counting again");
        }
    }

    void failed(UnavailableException failure) {
        flushesSinceFailure = 0;
        if (failure instanceof FencedException) {
            LOG.info("{}: resuming from what Redis holds", failure.getMessage());
        } else {
            outage = failure.getMessage();
            outages.warn(failure.getMessage() + "; waiting");
        }
    }

    void held(Partition partition, UnavailableException cause) {
        if (!(cause instanceof RecordReader.OriginalPendingException)) {
            held.put(partition, String.valueOf(cause.getMessage()));
            holds.warn(cause.getMessage() + "; " + partition.topic() + " waits");
        }
    }

    void left(Collection<Partition> partitions) {
        confirmed.keySet().removeAll(partitions);
        inEveryShard.keySet().removeAll(partitions);
        stopped.keySet().removeAll(partitions);
        held.keySet().removeAll(partitions);
        if (confirmed.isEmpty()) {
            outage = null;
        }
    }
}
