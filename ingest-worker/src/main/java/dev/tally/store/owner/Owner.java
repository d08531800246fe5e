package dev.tally.store.owner;

import dev.tally.batch.Batch;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * What a packed value, a list of live counters or a set of pages belongs to: an entity, or one of its breakdowns.
 *
 * @param breakdown the field's name; empty for the entity's own counts
 */
public record Owner(String entity, String breakdown) {
    /** Before a breakdown's name, and before its value. No UTF-8 text holds this byte or the next. */
    public static final byte SEPARATOR = Batch.BREAKDOWN_SEPARATOR;
    /** Before the number of a page or of a list's chunk, and between the fields in a list. */
    public static final byte PART_SEPARATOR = (byte) 254;

    /** Reads the owner that begins at this index of a field, whatever follows it. */
    public static Owner parse(byte[] field, int from) {
        int entityEnd = textEnd(field, from);
        boolean isBreakdown = entityEnd < field.length && field[entityEnd] == SEPARATOR;
        return new Owner(textAt(field, from), isBreakdown ? textAt(field, entityEnd + 1) : "");
    }

    /** Where the text that begins at this index ends: at either separator, or with the bytes. */
    static int textEnd(byte[] bytes, int from) {
        int end = from;
        while (end < bytes.length && bytes[end] != SEPARATOR && bytes[end] != PART_SEPARATOR) {
            end++;
        }
        return end;
    }

    static String textAt(byte[] bytes, int from) {
        return new String(bytes, from, textEnd(bytes, from) - from, StandardCharsets.UTF_8);
    }

    static byte[] join(byte[] first, byte separator, byte[] second) {
        byte[] joined = Arrays.copyOf(first, first.length + 1 + second.length);
        joined[first.length] = separator;
        System.arraycopy(second, 0, joined, first.length + 1, second.length);
        return joined;
    }

    /** Its field in a packed hash, and that of the head of its pages. */
    public byte[] field() {
        return breakdown.isEmpty() ? Resp.utf8(entity) : join(Resp.utf8(entity), SEPARATOR, Resp.utf8(breakdown));
    }

    /** The last part of a breakdown's field, as it stands in a list. */
    public static byte[] ending(String text) {
        return join(join(new byte[0], SEPARATOR, Resp.utf8(text)), PART_SEPARATOR, new byte[0]);
    }

    public byte[] pageField(int page) {
        return join(field(), PART_SEPARATOR, Resp.utf8(page));
    }

    /** In a live hash, the head of its list: like a counter's field, but with no series. */
    public byte[] listField() {
        return HashFields.live(new byte[0], field());
    }

    public byte[] listField(int chunk) {
        return join(listField(), PART_SEPARATOR, Resp.utf8(chunk));
    }
}
