package dev.tally.event;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What one record counts, in buffers that are reused for the next. Texts are ranges of {@link #text()} in valid UTF-8:
 * an entity is never empty, and a series is spelled as {@link Series} says.
 */
public final class Increments {
    private static final int RANGE_INTS = 4;

    private byte[] text = new byte[1024];
    private int textLength;
    private int[] ranges = new int[16 * RANGE_INTS];
    private long[] times = new long[16];
    private long[] counts = new long[16];
    private int size;
    private int idStart;
    private int idLength;
    private @Nullable String registrySchema;

    public void clear() {
        textLength = 0;
        size = 0;
        idLength = 0;
        registrySchema = null;
    }

    /** Appends to the text and returns where the bytes begin. */
    public int appendText(byte[] source, int start, int length) {
        int at = textLength;
        if (at + length > text.length) {
            text = Arrays.copyOf(text, 2 * (at + length));
        }
        System.arraycopy(source, start, text, at, length);
        textLength = at + length;
        return at;
    }

    public void add(int entityStart, int entityLength, int seriesStart, int seriesLength, long timeMillis, long count) {
        if (size == counts.length) {
            ranges = Arrays.copyOf(ranges, 2 * ranges.length);
            times = Arrays.copyOf(times, 2 * size);
            counts = Arrays.copyOf(counts, 2 * size);
        }
        int at = size * RANGE_INTS;
        ranges[at] = entityStart;
        ranges[at + 1] = entityLength;
        ranges[at + 2] = seriesStart;
        ranges[at + 3] = seriesLength;
        times[size] = timeMillis;
        counts[size++] = count;
    }

    /** Names the id by which a producer's repeat of this record is known. */
    public void setId(int start, int length) {
        idStart = start;
        idLength = length;
    }

    public void setRegistrySchema(String idOrGuid) {
        registrySchema = idOrGuid;
    }

    /** The id or GUID by which the record names its schema, if it does. */
    public @Nullable String registrySchema() {
        return registrySchema;
    }

    public byte[] text() {
        return text;
    }

    public int size() {
        return size;
    }

    public int entityStart(int index) {
        return ranges[index * RANGE_INTS];
    }

    public int entityLength(int index) {
        return ranges[index * RANGE_INTS + 1];
    }

    public int seriesStart(int index) {
        return ranges[index * RANGE_INTS + 2];
    }

    public int seriesLength(int index) {
        return ranges[index * RANGE_INTS + 3];
    }

    public long timeMillis(int index) {
        return times[index];
    }

    public long count(int index) {
        return counts[index];
    }

    public int idStart() {
        return idStart;
    }

    /** 0 if the record has no id. */
    public int idLength() {
        return idLength;
    }
}
