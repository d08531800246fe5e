package dev.tally.recount;

import dev.tally.event.Increments;
import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.event.Sharding;
import dev.tally.fault.SettingException;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.store.format.Layout;
import dev.tally.store.shard.Shards;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a wrong mapping from emptying the recounted days. It reads only as far as the first record that counts, and
 * before anything is written, so that a refusal leaves no dead letters either.
 */
public final class EmptyRecountGuard {
    private final RecountPlan plan;
    private final RecordDecoder decoder;
    private final Sharding sharding;
    private final long firstKeptMillis;
    private final Increments increments = new Increments();
    private @Nullable String firstRejection;

    public EmptyRecountGuard(RecountPlan plan, Layout layout, MappingDecoders mappings) {
        this.plan = plan;
        decoder = mappings.decoder(mappings.id(), plan.snapshot());
        sharding = layout.sharding();
        firstKeptMillis =
                plan.firstKeptDay().atStartOfDay(layout.zone()).toInstant().toEpochMilli();
    }

    /** Throws if no record counts, and either one is rejected or the store has counts on those days. */
    public void check(Shards old, BoundedSource source) {
        if (plan.isCopyOnly() || plan.snapshot().partitions().stream().anyMatch(each -> anyCounts(source, each))) {
            return;
        }
        if (firstRejection != null) {
            throw refusal(firstRejection);
        } else if (DryRun.hasCounts(old, Objects.requireNonNullElse(plan.since(), Periods.FIRST_DATE))) {
            throw refusal("all are filtered out, expired, or in another topic");
        }
    }

    private boolean anyCounts(BoundedSource source, Partition partition) {
        long start = plan.start(partition).offset();
        long end = plan.end(partition);
        return start < end
                && RecordSearch.first(source, partition, start, end, record -> counts(partition, record)) < end;
    }

    private boolean counts(Partition partition, PartitionRecords record) {
        try {
            decoder.decode(record, increments);
            boolean kept = false;
            for (int i = 0; i < increments.size(); i++) {
                // Rejects an id that is out of range.
                var unused = sharding.shardOf(increments, i);
                kept |= increments.timeMillis(i) >= firstKeptMillis;
            }
            return kept;
        } catch (Rejection rejection) {
            if (firstRejection == null) {
                firstRejection = partition + " at " + record.offset() + ": "
                        + rejection.reason().label() + ": " + rejection.detail();
            }
            return false;
        }
    }

    private static SettingException refusal(String reason) {
        return new SettingException("The recount would count no record (" + reason + "). The store is as it was."
                + " Check the mapping; or, to empty those days, run with --reject-unreadable");
    }
}
