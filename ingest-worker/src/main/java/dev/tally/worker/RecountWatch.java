package dev.tally.worker;

import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.recount.NextGeneration;
import dev.tally.redis.ServerInfo;
import dev.tally.store.generation.GenerationCopier;
import dev.tally.store.shard.Shards;
import dev.tally.support.RepeatingTask;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Records a recount's progress in the store, and ends the recount before it takes the memory that workers need. */
final class RecountWatch implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private final NextGeneration next;
    private final BooleanSupplier stopRequested;
    private final ObjDoubleConsumer<String> listener;
    private @Nullable RepeatingTask task;
    private boolean closed;
    private volatile String phase = "starting";
    private volatile double share;
    private volatile @Nullable TallyException failure;

    RecountWatch(NextGeneration next, BooleanSupplier stopRequested, ObjDoubleConsumer<String> listener) {
        this.next = next;
        this.stopRequested = stopRequested;
        this.listener = listener;
    }

    /** Refuses servers that have no room for a second generation as large as this one. */
    void start(Shards old) {
        List<ServerInfo> servers = next.shards().redis().primaries();
        if (servers.stream().allMatch(server -> server.number("maxmemory") > 0)) {
            long free = servers.stream()
                    .mapToLong(server -> server.number("maxmemory") / 10 * 9 - server.number("used_memory"))
                    .sum();
            long needed = GenerationCopier.bytesOf(old);
            if (needed > free) {
                throw shortOfMemory(", which needs about " + (1 + (needed >> 20)) + " MB");
            }
        }
        task = new RepeatingTask("tally-recount-watch", INTERVAL, INTERVAL, this::report);
    }

    private static TallyException shortOfMemory(String detail) {
        return new TallyException("Redis has too little memory for a second generation" + detail
                + ": raise maxmemory, or name other servers");
    }

    private synchronized void report() {
        try {
            if (!closed && failure == null) {
                next.report(phase, share);
                failure = next.shards().isShortOfMemory() ? shortOfMemory("") : null;
            }
        } catch (UnavailableException retriedLater) {
            // The recount's own calls find out whether that lasts.
        } catch (TallyException e) {
            failure = e;
        }
    }

    /** Throws if the recount must end. */
    void advance(String newPhase, double newShare) {
        phase = newPhase;
        share = newShare;
        listener.accept(newPhase, newShare);
        check();
    }

    boolean mustStop() {
        return failure != null || stopRequested.getAsBoolean();
    }

    void check() {
        TallyException found = failure;
        if (found != null) {
            throw found;
        } else if (stopRequested.getAsBoolean()) {
            throw new TallyException("The recount was stopped");
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (task != null) {
            task.close();
        }
    }
}
