package dev.tally.store.format;

import java.util.Arrays;

/** The fields of live and sealed hashes. A sealed hash has one for each entity, a live one for each series and entity. */
public final class HashFields {
    /** The entity under which each shard keeps its totals. */
    public static final String TOTAL = "";
    /** In a live field, between the series and the entity. */
    public static final char BEFORE_ENTITY = '\n';

    /** A live hash names this many series, as in {@code counter-lists.lua}. Counters of further ones are listed by owner. */
    public static final int MAX_LIVE_NAMES = 64;

    /** No UTF-8 text holds byte 255, so no id can collide with it. */
    private static final byte[] SERIES_NAMES = {(byte) 255, 'n', 'a', 'm', 'e', 's'};

    private HashFields() {}

    /** The field in which a hash lists its series. */
    public static byte[] seriesNames() {
        return SERIES_NAMES.clone();
    }

    /** Whether the field says something of its hash, and holds no count. */
    public static boolean isReserved(byte[] field) {
        return field.length > 0 && field[0] == SERIES_NAMES[0];
    }

    public static boolean isSeriesNames(byte[] field) {
        return Arrays.equals(field, SERIES_NAMES);
    }

    public static byte[] live(byte[] series, byte[] entity) {
        byte[] field = Arrays.copyOf(series, series.length + 1 + entity.length);
        field[series.length] = BEFORE_ENTITY;
        System.arraycopy(entity, 0, field, series.length + 1, entity.length);
        return field;
    }
}
