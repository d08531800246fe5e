package dev.tally.mapping;

/** The limits on one record. They decide what counts, so a change to them needs a new {@link MappingVersion}. */
public final class RecordLimits {
    public static final int RECORD_BYTES = 8 << 20;
    /** Of an entity or a record's id. */
    public static final int ID_BYTES = 2_048;
    /** Of an event's name or a kind. */
    public static final int NAME_BYTES = 256;
    /** Over all of a record's lists that the mapping reads. */
    public static final int LIST_ITEMS = 50_000;

    /** Lists multiply if the entities are in one and the events in another. */
    public static final int INCREMENTS = 200_000;

    /** Of a record's counts together, whatever their signs, so that no record can fill a 64-bit total. */
    public static final long COUNT = 10_000_000_000_000_000L;

    public static final int FIRST_YEAR = 1900;

    /** Of JSON in one record. */
    public static final int LINES = 50_000;

    public static final int NESTING = 100;
    /** How far a time may lie after the Kafka record's timestamp. */
    public static final int HOURS_AHEAD = 24;

    public static final int BREAKDOWNS = 4;
    /** A longer value of a breakdown counts as "other". */
    public static final int BREAKDOWN_VALUE_BYTES = 1_024;

    public static final int SPLIT_FIELDS = 4;
    /** Of one counter's split values, with "other" among each field's. Each is a series of its own for every event. */
    public static final int SPLIT_COMBINATIONS = 256;

    private RecordLimits() {}
}
