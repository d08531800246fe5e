package dev.tally.store.seal;

import dev.tally.batch.Batch;
import dev.tally.event.Periods;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.YearMonth;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;

/** Decides when to seal logs of visits: seldom, as each time rewrites the packed month of every entity in them. */
public final class VisitLogSchedule {
    /** In all shards together: up to 200 MB of Redis in a backlog, and far less when caught up. */
    private static final int MAX_MEMBERS = 200_000;

    private static final long BYTES_BETWEEN_INSPECTIONS = 128 << 20;
    private static final Duration INTERVAL = Duration.ofMinutes(10);

    private final Shards shards;
    private final InstantSource clock;
    private final BooleanSupplier stopping;
    private Instant allSealedAt;
    private long flushedBytes;

    public VisitLogSchedule(Shards shards, InstantSource clock, BooleanSupplier stopping) {
        this.shards = shards;
        this.clock = clock;
        this.stopping = stopping;
        allSealedAt = clock.instant();
    }

    /** Call before each flush. In a backlog, logs grow too fast to wait for the next regular pass. */
    public boolean isInspectionDue(Batch batch) {
        for (int shard = 0; shard < batch.shards(); shard++) {
            flushedBytes += batch.visits(shard).bytes();
        }
        boolean due = flushedBytes >= BYTES_BETWEEN_INSPECTIONS;
        flushedBytes = due ? 0 : flushedBytes;
        return due;
    }

    /** Seals the logs that are long or have waited, and those of finished months. */
    public void sealDue(List<ShardInventory> all, IntPredicate finished) {
        Instant now = clock.instant();
        boolean waited = now.isAfter(allSealedAt.plus(INTERVAL));
        for (ShardInventory inventory : all) {
            List<String> logs = inventory.sizes().keySet().stream()
                    .filter(KeyNames::isVisitLog)
                    .toList();
            long members = logs.stream().mapToLong(inventory.sizes()::get).sum();
            for (String log : logs) {
                YearMonth month = KeyNames.monthOf(log);
                if (waited || members * all.size() > MAX_MEMBERS || isFinished(month, now, finished)) {
                    VisitSealer.seal(shards, inventory.shard(), month, stopping);
                }
            }
        }
        allSealedAt = waited ? now : allSealedAt;
    }

    // Days that are far ahead count as finished too, so for this month it asks about the present.
    private boolean isFinished(YearMonth month, Instant now, IntPredicate finished) {
        Periods periods = shards.layout().periods();
        return finished.test(Math.min(periods.at(now.toEpochMilli()), periods.last(month.atEndOfMonth())));
    }
}
