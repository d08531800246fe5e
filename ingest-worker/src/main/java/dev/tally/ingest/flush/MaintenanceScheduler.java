package dev.tally.ingest.flush;

import dev.tally.batch.Batch;
import dev.tally.event.Periods;
import dev.tally.fault.SettingException;
import dev.tally.store.maintenance.MinuteRetention;
import dev.tally.store.maintenance.ParkedIncrements;
import dev.tally.store.maintenance.Retention;
import dev.tally.store.seal.Sealer;
import dev.tally.store.seal.VisitLogSchedule;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import dev.tally.support.ThrottledLog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when to seal and to expire. Every worker does so for every shard, as neither can harm the other. */
public final class MaintenanceScheduler {
    private static final Logger LOG = LoggerFactory.getLogger(MaintenanceScheduler.class);

    /** Live counters in finished periods, about 300 MB of Redis, beyond which a backfill's flush seals first. */
    private static final long BACKLOG_LIMIT = 4_000_000;
    /** A flush with more late sums than this is part of a backfill. */
    private static final int BACKFILL_SUMS = 1_000;
    /** A shard with more live counters than this is sealed after the others. */
    private static final long FLOOD_FIELDS = 100_000;
    /** Sealing waits this long after a backfill's last flush, so as not to pack the same counters over and over. */
    private static final Duration QUIET = Duration.ofSeconds(5);

    private static final Duration INSPECTION_INTERVAL = Duration.ofMinutes(1);
    private static final Duration GRACE_PERIOD = Duration.ofMinutes(10);
    /** Every read of a day looks into each live minute, so few stay live. */
    private static final int LIVE_MINUTES_EACH_WAY = 1;

    /** A batch with more finished minutes than this seals them itself, however few its sums. */
    private static final int MAX_LATE_MINUTES = 16;

    private static final Duration FAR_AHEAD = Duration.ofDays(1);

    private final Shards shards;
    private final Periods periods;
    private final Sealer sealer;
    private final LeaderSchedule leaders;
    private final Retention retention;
    private final MinuteRetention minutes;
    private final VisitLogSchedule visitLogs;
    private final InstantSource clock;
    private final ThrottledLog throttledLog = new ThrottledLog();
    private final long backlogLimit;
    /** At most this many, by the last inspection and the flushes since. */
    private final AtomicLong backlog = new AtomicLong();

    private final PurgeSchedule purges;

    private volatile Instant backfilledAt;
    private volatile Instant inspectedAt = Instant.MIN;
    private volatile boolean stopping;

    public MaintenanceScheduler(Shards shards, InstantSource clock) {
        this(shards, clock, BACKLOG_LIMIT);
    }

    MaintenanceScheduler(Shards shards, InstantSource clock, long backlogLimit) {
        this.backlogLimit = backlogLimit;
        this.shards = shards;
        this.clock = clock;
        periods = shards.layout().periods();
        sealer = new Sealer(shards, () -> stopping);
        leaders = new LeaderSchedule(shards, clock, () -> stopping);
        retention = new Retention(shards, clock);
        purges = new PurgeSchedule(shards, () -> stopping);
        minutes = new MinuteRetention(shards, clock);
        visitLogs = new VisitLogSchedule(shards, clock, () -> stopping);
        backfilledAt = clock.instant();
    }

    /** Call every few seconds. It asks Redis little unless there is something to do. */
    public void tick() {
        purges.runIfRequested();
        Instant now = clock.instant();
        if (shards.isShortOfMemory()) {
            pass(period -> true, 0, false);
            return;
        }
        if (backfilledAt.isBefore(now.minus(QUIET))
                && (backlog.get() > 0 || inspectedAt.isBefore(now.minus(INSPECTION_INTERVAL)))) {
            pass(finished(), 0, false);
        }
        leaders.tick();
    }

    /** For a worker that will not live to tick. Each shard's newest period stays live for the next run to add to. */
    public void finish() {
        purges.runIfRequested();
        pass(finished(), 0, true);
        leaders.finish();
    }

    /** Some shard may still hold erased data. */
    public void requestPurge() {
        purges.request();
    }

    /** Cuts short any pass, now and later. */
    public void stop() {
        stopping = true;
    }

    /** Call before anything is read after a resume. */
    public void resumed(List<ShardInventory> all) {
        minutes.enforce(all);
    }

    /** Call before adding to a batch. It asks nothing of Redis. */
    public void prepare(Batch batch) {
        minutes.applyTo(batch);
    }

    void beforeFlush(Batch batch) {
        batch.newestPeriod().ifPresent(period -> retention.admit(periods.month(period)));
        if (visitLogs.isInspectionDue(batch)
                || (backlog.get() > backlogLimit && batch.size(finished()) > BACKFILL_SUMS)) {
            pass(finished(), backlogLimit, false);
        }
    }

    /**
     * The periods that a flush should seal by itself, if it has at least so many sums for them. The newest day or hour is left out,
     * as the next batch is likely to add to it.
     */
    Optional<IntPredicate> backfilled(Batch batch, long leastSums) {
        int newest = batch.newestPeriod().orElse(Integer.MIN_VALUE);
        IntPredicate old = finished().and(period -> period < newest || Periods.isMinute(period));
        return batch.size(old) > leastSums || batch.periodCount(old.and(Periods::isMinute)) > MAX_LATE_MINUTES
                ? Optional.of(old)
                : Optional.empty();
    }

    void afterFlush(Batch batch, long sealedSums) {
        leaders.afterFlush(batch.size(period -> true), sealedSums);
        long late = batch.size(finished());
        backlog.addAndGet(late - sealedSums);
        // Live minutes slow every read, so they do not put sealing off.
        if (sealedSums > BACKFILL_SUMS
                || batch.size(finished().and(period -> !Periods.isMinute(period))) > BACKFILL_SUMS) {
            backfilledAt = clock.instant();
        }
    }

    private synchronized void pass(IntPredicate chosen, long tolerated, boolean sparingNewest) {
        inspectedAt = clock.instant();
        long estimate = backlog.get();
        List<ShardInventory> all = new ArrayList<>(ShardInventory.ofAll(shards));
        retention.enforce(all);
        minutes.enforce(all);
        try {
            sealBacklog(all, chosen, estimate, tolerated, sparingNewest);
        } finally {
            // Neither may keep the other from freeing memory.
            visitLogs.sealDue(all, chosen);
        }
        settleParked(all);
    }

    // It must not throw for want of a right, as a flush may be waiting for this pass.
    private void settleParked(List<ShardInventory> all) {
        try {
            ParkedIncrements.Outcome outcome = ParkedIncrements.settle(shards, all);
            if (outcome.settled() > 0) {
                LOG.info("Counted {} increments that were parked", outcome.settled());
            }
            outcome.advice().stream().findFirst().ifPresent(throttledLog::warn);
        } catch (SettingException e) {
            throttledLog.warn("Increments stay parked: " + e.getMessage());
        }
    }

    private void sealBacklog(
            List<ShardInventory> all, IntPredicate chosen, long estimate, long tolerated, boolean sparingNewest) {
        long found =
                all.stream().mapToLong(each -> sealer.backlog(each, chosen)).sum();
        backlog.addAndGet(found - estimate);
        if (found <= tolerated) {
            return;
        }
        // Workers that seal at once then seldom meet in a shard.
        Collections.shuffle(all);
        // Two at a time, so that packing in Java overlaps with the other's step in Redis.
        int half = all.size() / 2;
        Supplier<Boolean> other = shards.runAsync(() -> seal(all.subList(0, half), chosen, sparingNewest));
        try {
            seal(all.subList(half, all.size()), chosen, sparingNewest);
        } finally {
            var unused = other.get();
        }
    }

    /** Returns whether it was left to finish. */
    private boolean seal(List<ShardInventory> half, IntPredicate chosen, boolean sparingNewest) {
        // A flood of names takes seconds, which the other shards need not wait for.
        List<ShardInventory> some = half.stream()
                .sorted(Comparator.comparing(inventory -> sealer.backlog(inventory, chosen) > FLOOD_FIELDS))
                .toList();
        for (int i = 0; i < some.size() && !stopping; i++) {
            ShardInventory inventory = some.get(i);
            List<Integer> live = sealer.livePeriods(inventory);
            sealer.seal(
                    inventory,
                    period -> chosen.test(period) && !(sparingNewest && period == live.get(live.size() - 1)));
            // What a flush kept from being sealed is on the backlog again by that flush, or by the next inspection.
            backlog.addAndGet(-sealer.backlog(inventory, chosen));
        }
        return !stopping;
    }

    private IntPredicate finished() {
        Instant now = clock.instant();
        int first = periods.at(now.minus(GRACE_PERIOD).toEpochMilli());
        int last = periods.at(now.plus(FAR_AHEAD).toEpochMilli());
        int minute = Periods.minuteAt(now.toEpochMilli());
        return period -> Periods.isMinute(period)
                ? Math.abs(period - minute) > LIVE_MINUTES_EACH_WAY
                : period < first || period > last;
    }

    /** About how many live counters await sealing. */
    public long backlog() {
        return Math.max(0, backlog.get());
    }

    /** Periods below this one are dropped. */
    int floorPeriod() {
        YearMonth floor = retention.floor();
        return floor == null ? Integer.MIN_VALUE : periods.first(floor.atDay(1));
    }

    /** No period from this one on can be dropped just now. */
    public int expiryHorizon() {
        Integer months = shards.settings().retentionMonths();
        if (months == null) {
            return floorPeriod();
        }
        YearMonth oldestKept =
                YearMonth.from(clock.instant().atZone(periods.zone())).minusMonths(months - 1L);
        return Math.max(floorPeriod(), periods.first(oldestKept.atDay(1)));
    }
}
