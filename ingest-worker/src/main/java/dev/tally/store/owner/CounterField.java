package dev.tally.store.owner;

import dev.tally.store.format.HashFields;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * What the field of a live counter names.
 *
 * @param value one value of the owner's breakdown; empty for the owner's own count
 */
public record CounterField(String series, Owner owner, String value) {
    /** Null for a field that is no counter, such as the hash's names or a list. */
    public static @Nullable CounterField parse(byte[] field) {
        int seriesEnd = 0;
        while (seriesEnd < field.length && field[seriesEnd] != HashFields.BEFORE_ENTITY) {
            seriesEnd++;
        }
        if (seriesEnd == 0 || seriesEnd == field.length) {
            return null;
        }
        int entityEnd = Owner.textEnd(field, seriesEnd + 1);
        int ownerEnd = entityEnd == field.length ? entityEnd : Owner.textEnd(field, entityEnd + 1);
        return new CounterField(
                new String(field, 0, seriesEnd, StandardCharsets.UTF_8),
                Owner.parse(field, seriesEnd + 1),
                ownerEnd == field.length ? "" : Owner.textAt(field, ownerEnd + 1));
    }

    /** Whether this field of a live hash is the head or a chunk of a list. */
    public static boolean isList(byte[] field) {
        return field.length > 0 && field[0] == HashFields.BEFORE_ENTITY;
    }
}
