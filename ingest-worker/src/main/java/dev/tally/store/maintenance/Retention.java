package dev.tally.store.maintenance;

import dev.tally.store.format.RetentionMonths;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.YearMonth;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's part in retention. It removes only the months that both its own setting and the store's record let go. A
 * longer setting is recorded at once, and a shorter one is left to {@link RetentionChange}.
 */
public final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
    /** A worker whose retention waits notes that again at each pass, so an older note is of one that has gone. */
    private static final Duration NOTE_TTL = Duration.ofMinutes(5);

    private final Shards shards;
    private final InstantSource clock;
    private final RetentionMonths wanted;
    private @Nullable YearMonth newestAdmitted;
    private boolean started;
    private boolean waits;
    private volatile @Nullable YearMonth floor;

    public Retention(Shards shards, InstantSource clock) {
        this.shards = shards;
        this.clock = clock;
        wanted = shards.settings().retention();
    }

    /** Call before flushing counts up to this month, so that the same batch's old events are seen to expire. */
    public synchronized void admit(YearMonth month) {
        if (newestAdmitted == null || month.isAfter(newestAdmitted)) {
            enforce(ShardInventory.ofAll(shards), month);
            newestAdmitted = month;
        }
    }

    public synchronized void enforce(List<ShardInventory> all) {
        enforce(all, null);
    }

    private void enforce(List<ShardInventory> all, @Nullable YearMonth incoming) {
        RecordedRetention recorded = new RecordedRetention(shards, all);
        RetentionMonths stored = recorded.months();
        RetentionMonths kept = mayShorten(all, stored) ? wanted : wanted.orLonger(stored);
        // Before the record changes, as each shard's expiry is fenced by the record that was read.
        Expiry expiry = Expiry.due(shards, all, kept, clock.instant(), incoming);
        if (expiry.apply().raised()) {
            expiry.describe().ifPresent(gone -> LOG.info("Removed {}, as the store keeps {}", gone, kept.describe()));
        }
        if (recorded.record(kept) && !kept.equals(stored)) {
            LOG.info("The store now keeps {}", kept.describe());
        }
        report(recorded, wanted.keepsLessThan(kept), all.get(0).serverTime());
        floor = Stream.concat(
                        Stream.ofNullable(expiry.countsFloor()),
                        all.stream().flatMap(inventory -> Stream.ofNullable(inventory.floor())))
                .max(Comparator.naturalOrder())
                .orElse(null);
    }

    /** A first limit, or one on what the store has none of, needs no operator if it leaves all that is there. */
    private boolean mayShorten(List<ShardInventory> all, RetentionMonths stored) {
        boolean hasCounts =
                all.stream().anyMatch(inventory -> inventory.newestMonth().isPresent());
        boolean hasVisitors =
                all.stream().anyMatch(inventory -> !inventory.sketchMonths().isEmpty());
        boolean hasBreakdowns =
                all.stream().anyMatch(inventory -> !inventory.breakdownMonths().isEmpty());
        return !(hasBreakdowns && isShorter(wanted.breakdowns(), stored.breakdowns()))
                && !(hasCounts && isShorter(wanted.counts(), stored.counts()))
                && !(hasVisitors && isShorter(wanted.visitors(), stored.visitors()))
                && new Expiry(shards, all, wanted, Expiry.thisMonth(shards, all, clock.instant()))
                        .describe()
                        .isEmpty();
    }

    private static boolean isShorter(int months, int limit) {
        return limit != RetentionMonths.UNLIMITED && months < limit;
    }

    private void report(RecordedRetention recorded, boolean waitsNow, Instant serverTime) {
        if (waitsNow) {
            recorded.noteWaiting(wanted);
        } else {
            // At its start, this may be the very worker that made the note, with its setting put back.
            recorded.clearWaiting(started ? serverTime.minus(NOTE_TTL) : Instant.MAX);
        }
        if (waitsNow && !waits) {
            LOG.warn(recorded.adviceOn(wanted));
        }
        waits = waitsNow;
        started = true;
    }

    /** The first month that is kept, as last seen. */
    public @Nullable YearMonth floor() {
        return floor;
    }
}
