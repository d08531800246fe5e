package dev.tally.ingest.flush;

import dev.tally.store.leaders.LeaderMaintenance;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Decides when to make and to trim leaders. Making them waits for a backlog to end, so that they do not slow it. */
final class LeaderSchedule {
    private static final Duration INTERVAL = Duration.ofMinutes(1);
    /** A flush with more sums than this, or one that seals by itself, is part of a backlog. */
    private static final long BACKLOG_SUMS = 30_000;

    private static final Duration QUIET = Duration.ofSeconds(5);
    /** A worker whose flushes are always that large still makes leaders. */
    private static final Duration LONGEST_DELAY = Duration.ofMinutes(10);

    private final Shards shards;
    private final InstantSource clock;
    private final LeaderMaintenance maintenance;
    private volatile Instant backlogAt;
    private Instant trimmedAt;
    private Instant builtAt;

    LeaderSchedule(Shards shards, InstantSource clock, BooleanSupplier stopping) {
        this.shards = shards;
        this.clock = clock;
        maintenance = new LeaderMaintenance(shards, stopping);
        backlogAt = clock.instant();
        trimmedAt = backlogAt;
        builtAt = backlogAt;
    }

    void afterFlush(long sums, long sealedSums) {
        if (sums > BACKLOG_SUMS || sealedSums > 0) {
            backlogAt = clock.instant();
        }
    }

    synchronized void tick() {
        Instant now = clock.instant();
        boolean quiet = backlogAt.isBefore(now.minus(QUIET));
        boolean backlogEnded = quiet && !builtAt.isAfter(backlogAt);
        if (backlogEnded || trimmedAt.isBefore(now.minus(INTERVAL))) {
            run(quiet || builtAt.isBefore(now.minus(LONGEST_DELAY)));
        }
    }

    /** For a worker that will not live to tick. */
    synchronized void finish() {
        run(true);
    }

    private void run(boolean building) {
        trimmedAt = clock.instant();
        builtAt = building ? trimmedAt : builtAt;
        List<ShardInventory> all = ShardInventory.ofAll(shards);
        maintenance.trim(all);
        if (building) {
            maintenance.build(all);
        }
    }
}
