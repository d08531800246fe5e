package dev.tally.ingest.loop;

import dev.tally.ingest.flush.ReadPosition;
import dev.tally.ingest.read.PartitionCursor;
import dev.tally.ingest.resume.StopReason;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A partition that the group has given this worker. Only the poll loop changes it; any thread may read its volatiles. */
final class OwnedPartition {
    /**
     *
     *
     * <pre>
     * RESUMING, STOPPED       -> CATCHING_UP or STOPPED   by a resume
     * CATCHING_UP             -> CAUGHT_UP                by the flush that tells every shard so
     * CATCHING_UP, CAUGHT_UP  -> BLOCKED                  at a record that cannot be judged yet
     * BLOCKED                 -> RESUMING                 once all before that record is flushed
     * any state with a cursor -> RESUMING                 after a failure
     * </pre>
     */
    enum State {
        RESUMING,
        CATCHING_UP,
        CAUGHT_UP,
        BLOCKED,
        STOPPED
    }

    static final long UNKNOWN = -1;

    /** Redis was last known to have every record below this offset. */
    volatile long confirmed = UNKNOWN;
    /** Unlike {@link #confirmed}, it leaves out what quiet shards have not been told yet. */
    volatile long inEveryShard;
    /** Kept over resumes, until the partition gets further. */
    volatile @Nullable String blockedBy;

    volatile @Nullable StopReason stoppedBy;

    private State state = State.RESUMING;
    private @Nullable PartitionCursor cursor;

    State state() {
        return state;
    }

    boolean hasCursor() {
        return cursor != null;
    }

    boolean isReadable() {
        return state == State.CATCHING_UP || state == State.CAUGHT_UP;
    }

    PartitionCursor cursor() {
        return Objects.requireNonNull(cursor);
    }

    void resume(PartitionCursor from, long lowest) {
        state = State.CATCHING_UP;
        cursor = from;
        stoppedBy = null;
        confirmed = lowest;
        inEveryShard = lowest;
    }

    void stop(StopReason reason, long lowest) {
        state = State.STOPPED;
        stoppedBy = reason;
        confirmed = lowest;
    }

    void block() {
        state = State.BLOCKED;
    }

    void dropCursor() {
        state = State.RESUMING;
        cursor = null;
    }

    ReadPosition handOver(boolean toEveryShard) {
        if (state == State.CATCHING_UP && toEveryShard && cursor().isCaughtUp()) {
            state = State.CAUGHT_UP;
        }
        return cursor().handOver();
    }

    void flushed(long offset, boolean toEveryShard) {
        if (offset != confirmed) {
            blockedBy = null;
        }
        confirmed = offset;
        if (toEveryShard) {
            inEveryShard = offset;
        }
    }
}
