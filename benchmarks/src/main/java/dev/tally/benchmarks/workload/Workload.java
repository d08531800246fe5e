package dev.tally.benchmarks.workload;

import java.util.Locale;

/** What a drain reads. Each differs from {@link #AVRO} in one way. */
public enum Workload {
    AVRO(Format.AVRO),
    JSON(Format.JSON),
    SITE_AVRO(Format.SITE_AVRO),
    SITE_JSON(Format.SITE_JSON),
    DUPLICATES(Format.AVRO),
    UUIDS(Format.AVRO),
    UNIFORM(Format.AVRO),
    PAGES(Format.AVRO),
    UNKEYED(Format.AVRO),
    BACKFILL(Format.AVRO),
    YEAR_STORE(Format.AVRO);

    /** Tally's own event or a site's record of 40 fields, in either encoding. */
    public enum Format {
        AVRO,
        JSON,
        SITE_AVRO,
        SITE_JSON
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
        return format == Format.SITE_AVRO || format == Format.SITE_JSON;
    }

    public boolean keyedByEntity() {
        return this != PAGES && this != UNKEYED;
    }

    public int eventsPerRecord() {
        return this == PAGES ? PAGE_SIZE : 1;
    }

    /** The workload whose topic this one reads. */
    public Workload input() {
        return this == YEAR_STORE ? AVRO : this;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
