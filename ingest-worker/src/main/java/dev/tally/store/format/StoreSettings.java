package dev.tally.store.format;

import dev.tally.event.IdRange;
import dev.tally.event.Resolution;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of a store. A setting left out is read from the store, or takes its default in a new one; a
 * setting that differs from the store's is refused.
 *
 * @param name letters, digits, dots, dashes and underscores
 * @param ranges ascending and without gaps; empty unless ids are partitioned by range
 * @param retentionMonths calendar months to keep, the current one included; null keeps everything
 * @param visitorRetentionMonths the same for visitors; null takes the default
 * @param recent how long to keep minutes, or zero for not at all; null leaves that as the store has it
 * @param breakdownRetentionMonths null keeps breakdowns as long as the counts
 */
public record StoreSettings(
        String name,
        @Nullable ZoneId zone,
        @Nullable Resolution resolution,
        @Nullable Integer shards,
        List<IdRange> ranges,
        @Nullable Integer retentionMonths,
        @Nullable Integer visitorRetentionMonths,
        @Nullable Duration recent,
        @Nullable Integer breakdownRetentionMonths) {
    /** Enough to compare a month with the same one a year before. */
    private static final int USUAL_VISITOR_MONTHS = 13;

    public StoreSettings(
            String name,
            @Nullable ZoneId zone,
            @Nullable Resolution resolution,
            @Nullable Integer shards,
            List<IdRange> ranges,
            @Nullable Integer retentionMonths) {
        this(name, zone, resolution, shards, ranges, retentionMonths, null);
    }

    public StoreSettings(
            String name,
            @Nullable ZoneId zone,
            @Nullable Resolution resolution,
            @Nullable Integer shards,
            List<IdRange> ranges,
            @Nullable Integer retentionMonths,
            @Nullable Integer visitorRetentionMonths) {
        this(name, zone, resolution, shards, ranges, retentionMonths, visitorRetentionMonths, null);
    }

    public StoreSettings(
            String name,
            @Nullable ZoneId zone,
            @Nullable Resolution resolution,
            @Nullable Integer shards,
            List<IdRange> ranges,
            @Nullable Integer retentionMonths,
            @Nullable Integer visitorRetentionMonths,
            @Nullable Duration recent) {
        this(name, zone, resolution, shards, ranges, retentionMonths, visitorRetentionMonths, recent, null);
    }

    public RetentionMonths retention() {
        return new RetentionMonths(
                retentionMonths == null ? RetentionMonths.UNLIMITED : retentionMonths,
                visitorMonths(),
                Objects.requireNonNullElse(breakdownRetentionMonths, RetentionMonths.UNLIMITED));
    }

    /** Unless the user says so, visitors do not outlive the counts. */
    private int visitorMonths() {
        if (visitorRetentionMonths != null) {
            return visitorRetentionMonths;
        }
        return retentionMonths == null ? USUAL_VISITOR_MONTHS : Math.min(retentionMonths, USUAL_VISITOR_MONTHS);
    }

    /** These settings for whatever layout the store has. */
    public StoreSettings withoutLayout() {
        return new StoreSettings(
                name,
                null,
                null,
                null,
                List.of(),
                retentionMonths,
                visitorRetentionMonths,
                recent,
                breakdownRetentionMonths);
    }
}
