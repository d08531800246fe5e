package dev.tally.store.maintenance;

import dev.tally.fault.UnavailableException;
import dev.tally.store.format.RetentionMonths;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** An operator's change of retention. It removes no more than it described, however long the answer takes. */
public final class RetentionChange {

    private final RecordedRetention recorded;
    private final RetentionMonths wanted;
    private final Expiry expiry;

    /** To the retention in the settings. Where they have none, to the one that waits, or else the store's own. */
    public RetentionChange(Shards shards, Instant now) {

        List<ShardInventory> all = ShardInventory.ofAll(shards);
        recorded = new RecordedRetention(shards, all);
        StoreSettings settings = shards.settings();
        if (settings.retentionMonths() != null) {
            wanted = settings.retention();
        } else if (settings.visitorRetentionMonths() != null || settings.breakdownRetentionMonths() != null) {
            RetentionMonths stored = recorded.months();
            wanted = new RetentionMonths(
                    stored.counts(),
                    Objects.requireNonNullElse(settings.visitorRetentionMonths(), stored.visitors()),
                    Objects.requireNonNullElse(settings.breakdownRetentionMonths(), stored.breakdowns()));
        } else {
            wanted = recorded.waiting().orElse(recorded.months());
        }
        expiry = Expiry.due(shards, all, wanted, now, null);
    }

    public RetentionMonths from() {
        return recorded.months();
    }

    public RetentionMonths to() {
        return wanted;
    }

    /** What goes now, as it follows "removes" in a sentence. Empty if nothing does. */
    public Optional<String> removes() {
        return expiry.describe();
    }

    /** If it is interrupted or throws, making the change again finishes it. */
    public void apply() {
        if (expiry.apply().refused() || !recorded.record(wanted)) {
            throw new UnavailableException(
                    "A shard is damaged, or the store's retention changed meanwhile: see `tally status`, and try again");
        }
        recorded.clearWaiting(Instant.MAX);
    }
}
