package dev.tally.event;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Tells what a store's erasures cover, in its zone. Thread-safe, and a question about a record allocates nothing. */
public final class ErasureFilter {
    public static final ErasureFilter NONE = new ErasureFilter(Erasures.NONE, ZoneOffset.UTC);

    private static final long NOT_ERASED = Long.MIN_VALUE;

    /** An id that is not erased then passes the Bloom filter less than once in 50 times. */
    private static final int ENTRIES_A_WORD = 4;

    private final String version;
    private final ZoneId zone;
    private final long[] bloomFilter;
    private final long[] ids;
    private final long[] kinds;
    private final long[] dayEnds;
    private final long[] monthEnds;

    public ErasureFilter(Erasures erasures, ZoneId zone) {
        this.zone = zone;
        version = erasures.version();
        ids = erasures.entries().mapToLong(Erasures.Entry::id).toArray();
        kinds = erasures.entries().mapToLong(Erasures.Entry::kind).toArray();
        dayEnds = ends(erasures, day -> day.plusDays(1));
        monthEnds = ends(erasures, day -> day.withDayOfMonth(1).plusMonths(1));
        bloomFilter = new long[2 * Integer.highestOneBit(ids.length / ENTRIES_A_WORD + 1)];
        for (long id : ids) {
            bloomFilter[wordOf(id)] |= bitsOf(id);
        }
    }

    private long[] ends(Erasures erasures, UnaryOperator<LocalDate> firstKept) {
        Map<Long, Long> known = new HashMap<>();
        return erasures.entries()
                .mapToLong(entry -> known.computeIfAbsent(
                        entry.timeMillis(),
                        time -> startOf(firstKept.apply(LocalDate.ofInstant(Instant.ofEpochMilli(time), zone)))))
                .toArray();
    }

    public String version() {
        return version;
    }

    /** Whether one of a record's increments is dropped: for its entity, or for its value of a breakdown. */
    public boolean covers(Increments record, int index) {
        return ids.length > 0 && record.timeMillis(index) < endFor(record, index, dayEnds);
    }

    /** A sketch of a whole month cannot be divided, so it is erased for all of the month. */
    public boolean coversVisit(Increments record, int index) {
        return ids.length > 0
                && record.timeMillis(index) < endFor(record, index, record.visitorsByDay(index) ? dayEnds : monthEnds);
    }

    /** Whether the id is erased under any kind, for any day. */
    public boolean mayCover(String id) {
        return firstEntryOf(Erasures.hash(id)) >= 0;
    }

    /** For a value of a breakdown, the kind is the breakdown's name. */
    public boolean covers(String id, String kind, LocalDate day) {
        return startOf(day) < latestEnd(firstEntryOf(Erasures.hash(id)), Erasures.hash(kind), dayEnds);
    }

    private long startOf(LocalDate day) {
        return day.atStartOfDay(zone).toInstant().toEpochMilli();
    }

    private long endFor(Increments record, int index, long[] ends) {
        byte[] text = record.text();
        int kindStart = record.seriesStart(index);
        long end = NOT_ERASED;
        if (record.isBreakdown(index)) {
            int equals = indexOf('=', text, kindStart);
            int valueEnd = indexOf(Series.SEPARATOR, text, equals);
            int ofValue = firstEntryOf(hash(text, equals + 1, valueEnd));
            end = ofValue < 0 ? NOT_ERASED : latestEnd(ofValue, hash(text, kindStart + 1, equals), ends);
            kindStart = valueEnd + 1;
        }
        int first = firstEntryOf(
                hash(text, record.entityStart(index), record.entityStart(index) + record.entityLength(index)));
        return first < 0
                ? end
                : Math.max(
                        end, latestEnd(first, hash(text, kindStart, indexOf(Series.SEPARATOR, text, kindStart)), ends));
    }

    private static long hash(byte[] text, int from, int to) {
        return Erasures.HASH.hashBytesToLong(text, from, to - from);
    }

    private static int indexOf(char wanted, byte[] text, int from) {
        int at = from;
        while (text[at] != wanted) {
            at++;
        }
        return at;
    }

    /** Negative if there is none. */
    private int firstEntryOf(long id) {
        long bits = bitsOf(id);
        int at = (bloomFilter[wordOf(id)] & bits) == bits ? Arrays.binarySearch(ids, id) : -1;
        while (at > 0 && ids[at - 1] == id) {
            at--;
        }
        return at;
    }

    private long latestEnd(int first, long kind, long[] ends) {
        long latest = NOT_ERASED;
        for (int at = first; at >= 0 && at < ids.length && ids[at] == ids[first]; at++) {
            if (kinds[at] == kind || kinds[at] == Erasures.EVERY_KIND) {
                latest = Math.max(latest, ends[at]);
            }
        }
        return latest;
    }

    private int wordOf(long id) {
        return (int) (id >>> Integer.SIZE) & (bloomFilter.length - 1);
    }

    /** Each shift takes the low six bits of its distance. */
    private static long bitsOf(long id) {
        return 1L << (int) id | 1L << (int) (id >>> 6) | 1L << (int) (id >>> 12);
    }
}
