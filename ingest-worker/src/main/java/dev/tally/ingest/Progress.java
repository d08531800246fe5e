package dev.tally.ingest;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a worker's partitions are getting on, for its log and for other threads to read. */
public final class Progress {
    private static final Logger LOG = LoggerFactory.getLogger(Progress.class);

    private final Map<Partition, Long> confirmed = new ConcurrentHashMap<>();
    private final Map<Partition, Stop> stopped = new ConcurrentHashMap<>();
    private final Complaints outages = new Complaints();
    private final Complaints holds = new Complaints();
    private volatile @Nullable String trouble;
    private int flushesSinceFailure;

    /** For each of this worker's partitions, the offset below which Redis was last known to have every record. */
    public Map<Partition, Long> confirmed() {
        return Map.copyOf(confirmed);
    }

    public Map<Partition, Stop> stopped() {
        return Map.copyOf(stopped);
    }

    /** What the worker is waiting for, or null. */
    public @Nullable String trouble() {
        return trouble;
    }

    boolean isStopped(Partition partition) {
        return stopped.containsKey(partition);
    }

    void resumed(Resumer.Result result) {
        for (Partition partition : result.ready().keySet()) {
            confirmed.put(partition, result.survey().standing(partition).lowest());
            if (stopped.remove(partition) != null) {
                LOG.info("{} goes on", partition);
            }
        }
        result.stopped().forEach((partition, stop) -> {
            confirmed.put(partition, result.survey().standing(partition).lowest());
            Stop before = stopped.put(partition, stop);
            if (before == null || before.kind() != stop.kind()) {
                LOG.error("Stopped {}. {}", partition, stop.advice());
            }
        });
    }

    void flushed(Map<Partition, Long> offsets) {
        confirmed.putAll(offsets);
        trouble = null;
        // The first flush after a resume is often empty, and proves little.
        if (++flushesSinceFailure == 2) {
            outages.withdraw("Counting again");
        }
    }

    void failed(UnavailableException failure) {
        flushesSinceFailure = 0;
        if (failure instanceof Overtaken) {
            LOG.info("{}: resuming from what Redis holds", failure.getMessage());
        } else {
            trouble = failure.getMessage();
            outages.say(failure.getMessage() + "; waiting");
        }
    }

    void held(Partition partition, UnavailableException cause) {
        if (!(cause instanceof RecordReader.Unsettled)) {
            holds.say(cause.getMessage() + "; " + partition.topic() + " waits");
        }
    }

    void left(Collection<Partition> partitions) {
        confirmed.keySet().removeAll(partitions);
        stopped.keySet().removeAll(partitions);
    }
}
