package dev.tally.benchmarks.workload;

import java.util.Locale;
import java.util.Optional;

/** What a drain reads. Each differs from {@link #AVRO} in one way. */
public enum Workload {
    AVRO(Format.AVRO),
    JSON(Format.JSON),
    SITE_AVRO(Format.SITE_AVRO),
    SITE_JSON(Format.SITE_JSON),
    SITE_PROTOBUF(Format.SITE_PROTOBUF),
    ACCESS_LOG(Format.ACCESS_LOG),
    DUPLICATES(Format.AVRO),
    UUIDS(Format.AVRO),
    UNIFORM(Format.AVRO),
    PAGES(Format.AVRO),
    UNKEYED(Format.AVRO),
    BACKFILL(Format.AVRO),
    YEAR_STORE(Format.AVRO),
    RECENT(Format.AVRO),
    /** Spread over all of yesterday, where the others take a few minutes. */
    YESTERDAY(Format.AVRO),
    YESTERDAY_RECENT(Format.AVRO),
    SPLITS(Format.AVRO),
    BREAKDOWN(Format.AVRO),
    UNIQUES(Format.AVRO),
    UNIQUES_ALL(Format.AVRO),
    ERASED(Format.AVRO);

    /** Tally's own event or a site's record of 40 fields, in some encoding; or a web server's log. */
    public enum Format {
        AVRO,
        JSON,
        SITE_AVRO,
        SITE_JSON,
        SITE_PROTOBUF,
        ACCESS_LOG
    }

    private static final int PAGE_SIZE = 25;

    private final Format format;

    Workload(Format format) {
        this.format = format;
    }

    public Format format() {
        return format;
    }

    public boolean siteSchema() {
        return format != Format.AVRO && format != Format.JSON;
    }

    public boolean keyedByEntity() {
        return this != PAGES && this != UNKEYED;
    }

    public int eventsPerRecord() {
        return this == PAGES ? PAGE_SIZE : 1;
    }

    /** The workload whose topic this one reads. */
    public Workload input() {
        return this == YESTERDAY_RECENT ? YESTERDAY : isForTallyAlone() ? AVRO : this;
    }

    public boolean isForTallyAlone() {
        return this == YEAR_STORE
                || this == ERASED
                || keepsMinutes()
                || feature().isPresent();
    }

    public boolean keepsMinutes() {
        return this == RECENT || this == YESTERDAY_RECENT;
    }

    /** The key of Tally's mapping that it switches on, in YAML. */
    public Optional<String> feature() {
        return switch (this) {
            case SPLITS -> Optional.of("split: {device: [mobile, desktop, tablet]}");
            case BREAKDOWN -> Optional.of("breakdown: {source: source}");
            case UNIQUES -> Optional.of("uniques: [view]");
            case UNIQUES_ALL -> Optional.of("uniques: true");
            default -> Optional.empty();
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
