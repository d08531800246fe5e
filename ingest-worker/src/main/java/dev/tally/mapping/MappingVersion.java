package dev.tally.mapping;

/**
 * Which rules of reading a mapping stands for. A store's records are always read by the version that was recorded for
 * their offsets, so a released version never changes. Every difference between versions is named here.
 */
public enum MappingVersion {
    /** Releases 0.1.0 and 0.2.0. */
    V1(1),
    V2(2);

    public static final MappingVersion CURRENT = V2;

    private final int format;

    MappingVersion(int format) {
        this.format = format;
    }

    /** Its number in the stored text, which earlier releases refuse. */
    int format() {
        return format;
    }

    /** Whether a repeat must have the same entities and events as the earlier record, besides its id. */
    public boolean comparesContentOfRepeats() {
        return this != V1;
    }

    /** Whether an id or a visitor such as NULL is a missing one. */
    public boolean skipsPlaceholders() {
        return this != V1;
    }

    /** Whether times, counts and flags are also read as other tools write them: 1 Dec 2026, 202612012330, 1,200, t. */
    public boolean readsCommonSpellings() {
        return this != V1;
    }

    /** Whether JSON such as {"boolean": true}, which is how Avro writes a union, is the value inside. */
    public boolean unwrapsUnions() {
        return this != V1;
    }

    /** Whether an object or list, where a filter or split wants one value, rejects the record. */
    public boolean rejectsIncomparableValues() {
        return this != V1;
    }

    /** Whether gzipped values, JSON lines, Debezium's dates and Apicurio's headers are read. */
    public boolean readsShippedRecords() {
        return this != V1;
    }

    public boolean readsProtobuf() {
        return this != V1;
    }

    /** Whether {@link RecordLimits#COUNT} and {@link RecordLimits#FIRST_YEAR} apply. */
    public boolean limitsCountsAndYears() {
        return this != V1;
    }
}
