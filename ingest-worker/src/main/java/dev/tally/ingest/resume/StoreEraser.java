package dev.tally.ingest.resume;

import dev.tally.event.Erasures;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.store.erase.RecordedErasures;
import dev.tally.store.erase.ShardPurge;
import dev.tally.store.migrate.FormatMigration;
import dev.tally.store.shard.Shards;
import java.util.List;

/** Applies erasures to a store from outside its workers, which need not be running. */
public final class StoreEraser {
    private static final int ATTEMPTS = 5;

    private StoreEraser() {}

    /** Returns once no shard holds anything that these erasures, or those that the store had, cover. */
    public static void apply(Shards shards, Erasures erasures) {
        FormatMigration.run(shards);
        for (int attempt = 1; ; attempt++) {
            try {
                new RecordedErasures(shards).record(erasures, true);
                List<Integer> left = ShardPurge.purgeAll(shards, () -> false);
                if (left.isEmpty()) {
                    return;
                }
                throw new UnavailableException(
                        "Shard " + left.get(0) + " is damaged or keeps changing: see `tally offsets`");
            } catch (UnavailableException e) {
                // A worker that records the same erasures may have been quicker.
                if (attempt == ATTEMPTS) {
                    throw new TallyException(
                            "the erasure is on record but not complete, and a worker will finish it when it resumes. "
                                    + e.getMessage(),
                            e);
                }
            }
        }
    }
}
