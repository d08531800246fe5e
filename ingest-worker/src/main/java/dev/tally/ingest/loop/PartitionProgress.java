package dev.tally.ingest.loop;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.FencedException;
import dev.tally.ingest.log.OriginalPendingException;
import dev.tally.ingest.read.PartitionCursor;
import dev.tally.ingest.resume.Resumer;
import dev.tally.ingest.resume.StopReason;
import dev.tally.support.ThrottledLog;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a worker's partitions are getting on, for its log and for other threads to read. */
public final class PartitionProgress {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionProgress.class);

    private final Assignment assignment;
    private final AtomicLong fullFlushes = new AtomicLong();
    private final ThrottledLog outages = new ThrottledLog();
    private final ThrottledLog blocks = new ThrottledLog();
    private volatile @Nullable String outage;
    private int flushesSinceFailure;

    PartitionProgress(Assignment assignment) {
        this.assignment = assignment;
    }

    /** Null until the worker has joined its group. */
    public @Nullable Set<Partition> assigned() {
        return assignment.hasJoined() ? Set.copyOf(assignment.all().keySet()) : null;
    }

    /** Why one of the partitions is blocked at a record, or null. */
    public @Nullable String hold() {
        return collect(each -> each.blockedBy).values().stream().findAny().orElse(null);
    }

    /** For each of this worker's partitions, the offset below which Redis was last known to have every record. */
    public Map<Partition, Long> confirmed() {
        return confirmed(each -> each.confirmed != OwnedPartition.UNKNOWN);
    }

    Map<Partition, Long> confirmed(Predicate<OwnedPartition> chosen) {
        return collect(each -> chosen.test(each) ? each.confirmed : null);
    }

    /** Unlike {@link #confirmed()}, it leaves out what quiet shards have not been told yet. */
    public long inEveryShard(Partition partition) {
        OwnedPartition owned = assignment.all().get(partition);
        return owned == null ? 0 : owned.inEveryShard;
    }

    /** How many flushes have gone to every shard. */
    public long fullFlushes() {
        return fullFlushes.get();
    }

    public Map<Partition, StopReason> stopped() {
        return collect(each -> each.stoppedBy);
    }

    /** What the worker is waiting for, or null. */
    public @Nullable String outage() {
        return outage;
    }

    private <T> Map<Partition, T> collect(Function<OwnedPartition, @Nullable T> property) {
        Map<Partition, T> found = new HashMap<>();
        assignment.all().forEach((partition, each) -> found.compute(partition, (key, absent) -> property.apply(each)));
        return found;
    }

    private OwnedPartition owned(Partition partition) {
        return Objects.requireNonNull(assignment.all().get(partition));
    }

    void resume(PartitionCursor cursor, long lowest) {
        if (owned(cursor.partition).stoppedBy != null) {
            LOG.info("{} goes on", cursor.partition);
        }
        owned(cursor.partition).resume(cursor, lowest);
    }

    void resumed(Resumer.Result result) {
        // With every partition stopped, no flush will come to show that the outage is over.
        if (result.ready().isEmpty()) {
            outage = null;
        }
        result.stopped().forEach((partition, reason) -> {
            StopReason before = owned(partition).stoppedBy;
            owned(partition).stop(reason, result.snapshot().offsets(partition).lowest());
            if (before == null || before.kind() != reason.kind()) {
                LOG.error("Stopped {}. {}", partition, reason.advice());
            }
        });
    }

    void flushed(Map<Partition, Long> offsets, boolean toEveryShard) {
        offsets.forEach((partition, offset) -> owned(partition).flushed(offset, toEveryShard));
        if (toEveryShard) {
            fullFlushes.incrementAndGet();
        }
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

    void block(OwnedPartition owned, UnavailableException cause) {
        owned.block();
        if (!(cause instanceof OriginalPendingException)) {
            owned.blockedBy = String.valueOf(cause.getMessage());
            blocks.warn(cause.getMessage() + "; " + owned.cursor().partition.topic() + " waits");
        }
    }

    void revoked() {
        if (confirmed().isEmpty()) {
            outage = null;
        }
    }
}
