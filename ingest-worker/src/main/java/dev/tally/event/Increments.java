package dev.tally.event;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one record counts, in buffers that are reused for the next. Texts are ranges of {@link #text()} in valid UTF-8:
 * an entity is never empty, and a series is spelled as {@link Series} says. A visitor alone may be any bytes.
 */
public final class Increments {
    private static final int RANGE_INTS = 4;
    private static final int VISITOR_INTS = 3;
    private static final int LINE_INTS = 3;
    private static final Hasher64 HASH = Hashing.komihash5_0();

    private byte[] text = new byte[1024];
    private int textLength;
    private int[] ranges = new int[16 * RANGE_INTS];
    private long[] times = new long[16];
    private long[] counts = new long[16];
    private int size;
    private int[] visitors = new int[0];
    /** How many of the increments {@link #visitors} covers. Those after have no visitor. */
    private int visited;

    /** For each line of a record that has several: where its increments end, and its id. */
    private int[] lines = {};

    private int lineCount;
    private int idStart;
    private int idLength;
    private @Nullable String registrySchema;
    private final List<Rejection> optionalFaults = new ArrayList<>();
    private @Nullable List<String> explanation;

    public void clear() {
        textLength = 0;
        size = 0;
        visited = 0;
        lineCount = 0;
        idLength = 0;
        registrySchema = null;
        if (!optionalFaults.isEmpty()) {
            optionalFaults.clear();
        }
        if (explanation != null) {
            explanation.clear();
        }
    }

    /** Takes back the increments from this index on, which an optional counter made before its fault. */
    public void dropOptional(int from, Rejection fault) {
        size = from;
        visited = Math.min(visited, from);
        optionalFaults.add(fault);
    }

    /** One for each optional counter that could not count the record. */
    public List<Rejection> optionalFaults() {
        return optionalFaults;
    }

    /** From now on, decoders say what each expression gave and which condition failed. That is slow. */
    public void startExplaining() {
        explanation = new ArrayList<>();
    }

    /** Decoders add to it. Null unless {@link #startExplaining} was called. */
    public @Nullable List<String> explanation() {
        return explanation;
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

    /** Gives a visitor to the increments from this index on, which have none yet. */
    public void setVisitor(int from, int start, int length, boolean byDay) {
        if (visitors.length < size * VISITOR_INTS) {
            visitors = Arrays.copyOf(visitors, counts.length * VISITOR_INTS);
        }
        for (; visited < size; visited++) {
            int at = visited * VISITOR_INTS;
            visitors[at] = start;
            visitors[at + 1] = visited < from ? 0 : length;
            visitors[at + 2] = byDay ? 1 : 0;
        }
    }

    /** Names the id by which a producer's repeat of this record is known. */
    public void setId(int start, int length) {
        idStart = start;
        idLength = length;
    }

    /** In a record of several lines, makes what was added since the last call, and the id, one line's. */
    public void endLine() {
        int at = LINE_INTS * lineCount++;
        if (at == lines.length) {
            lines = Arrays.copyOf(lines, 2 * at + LINE_INTS);
        }
        lines[at] = size;
        lines[at + 1] = idStart;
        lines[at + 2] = idLength;
        idLength = 0;
    }

    /** 0 unless the record has several. */
    public int lineCount() {
        return lineCount;
    }

    /** Tells whether the line with this id, and with the increments between these indexes, is a repeat. */
    public interface RepeatCheck {
        boolean repeats(int idStart, int idLength, int from, int to);
    }

    /** Asks about each line in turn, and removes the increments of those that repeat. */
    public void removeRepeatedLines(RepeatCheck check) {
        int kept = 0;
        int keptVisited = 0;
        for (int at = 0, from = 0; at < LINE_INTS * lineCount; from = lines[at], at += LINE_INTS) {
            int length = lines[at] - from;
            if (!check.repeats(lines[at + 1], lines[at + 2], from, lines[at])) {
                System.arraycopy(ranges, from * RANGE_INTS, ranges, kept * RANGE_INTS, length * RANGE_INTS);
                System.arraycopy(times, from, times, kept, length);
                System.arraycopy(counts, from, counts, kept, length);
                if (from < visited) {
                    int withVisitor = Math.min(length, visited - from);
                    System.arraycopy(
                            visitors, from * VISITOR_INTS, visitors, kept * VISITOR_INTS, withVisitor * VISITOR_INTS);
                    keptVisited = kept + withVisitor;
                }
                kept += length;
            }
        }
        size = kept;
        visited = keptVisited;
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

    public int textLength() {
        return textLength;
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

    /** Whether it repeats another of the record's increments under one value of a breakdown. */
    public boolean isBreakdown(int index) {
        return text[seriesStart(index)] == Series.SEPARATOR;
    }

    /** The length of the series' kind and event, without its splits. */
    public int unsplitSeriesLength(int index) {
        int start = seriesStart(index);
        int length = seriesLength(index);
        for (int i = 0, separators = 0; i < length; i++) {
            if (text[start + i] == Series.SEPARATOR && ++separators == 2) {
                return i;
            }
        }
        return length;
    }

    /** A hash of the entities and their events, in any order. Times, counts and splits may differ in a repeat. */
    public long contentHash() {
        return contentHash(0, size);
    }

    public long contentHash(int from, int to) {
        long sum = 0;
        long event = 0;
        for (int i = from; i < to; i++) {
            if (isBreakdown(i)) {
                continue;
            }
            if (i == from || seriesStart(i) != seriesStart(i - 1)) {
                event = HASH.hashBytesToLong(text, seriesStart(i), unsplitSeriesLength(i));
            }
            sum += HASH.hashLongLongToLong(event, HASH.hashBytesToLong(text, entityStart(i), entityLength(i)));
        }
        return sum;
    }

    /** False only if no increment has a visitor. */
    public boolean hasVisitors() {
        return visited > 0;
    }

    /** 0 if the increment has no visitor, or distinct visitors are not counted for it. */
    public int visitorLength(int index) {
        return index < visited ? visitors[index * VISITOR_INTS + 1] : 0;
    }

    /** Only for an increment that has a visitor. */
    public int visitorStart(int index) {
        return visitors[index * VISITOR_INTS];
    }

    /** Whether its entity's visitors are kept by day, not by month. Only for an increment that has a visitor. */
    public boolean visitorsByDay(int index) {
        return visitors[index * VISITOR_INTS + 2] != 0;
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
