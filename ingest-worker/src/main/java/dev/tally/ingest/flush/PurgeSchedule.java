package dev.tally.ingest.flush;

import dev.tally.fault.TallyException;
import dev.tally.store.erase.ShardPurge;
import dev.tally.store.shard.Shards;
import dev.tally.support.ThrottledLog;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Finishes the erasures that a resume found unfinished. Counting goes on meanwhile, as nothing erased is written. */
final class PurgeSchedule {
    private final Shards shards;
    private final BooleanSupplier stopping;
    private final AtomicBoolean requested = new AtomicBoolean();
    private final ThrottledLog throttledLog = new ThrottledLog();

    PurgeSchedule(Shards shards, BooleanSupplier stopping) {
        this.shards = shards;
        this.stopping = stopping;
    }

    void request() {
        requested.set(true);
    }

    /** A failure is tried again at the next call, and does not keep sealing from its turn. */
    void runIfRequested() {
        try {
            if (requested.getAndSet(false)
                    && !ShardPurge.purgeAll(shards, stopping).isEmpty()) {
                request();
            }
        } catch (TallyException e) {
            request();
            throttledLog.warn("Erased data is not yet removed: " + e.getMessage());
        }
    }
}
