package dev.tally.query;

import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One series' counts by the keys of a {@link Timeline}. They lie in small pages, so that a rare event costs little
 * however long the range is. A count is a Long, or a BigInteger where that is too small.
 */
public final class Sums {
    private static final int PAGE_BITS = 5;
    private static final int PAGE_SIZE = 1 << PAGE_BITS;
    private static final Page ZEROS = new Page(PAGE_SIZE);

    private final NavigableMap<Integer, Page> pages = new TreeMap<>();
    private final Page total = new Page(1);
    // Addends mostly come in runs of neighbouring periods.
    private Page recent = ZEROS;
    private int recentNumber = Integer.MIN_VALUE;

    void add(int key, long addend) {
        if (key >> PAGE_BITS != recentNumber) {
            recentNumber = key >> PAGE_BITS;
            recent = page(recentNumber);
        }
        recent.add(key & (PAGE_SIZE - 1), addend);
        total.add(0, addend);
    }

    void add(Sums other) {
        other.pages.forEach((number, page) -> page(number).add(page));
        total.add(other.total);
    }

    private Page page(int number) {
        return pages.computeIfAbsent(number, unused -> new Page(PAGE_SIZE));
    }

    /** For a measure whose periods do not add up. */
    void replaceTotal(long value) {
        total.add(0, value - total().longValue());
    }

    /** Forgets all but the total. */
    void dropPeriods() {
        pages.clear();
        recentNumber = Integer.MIN_VALUE;
    }

    public Number total() {
        return total.exact(0);
    }

    public Number at(int key) {
        return pages.getOrDefault(key >> PAGE_BITS, ZEROS).exact(key & (PAGE_SIZE - 1));
    }

    /** The counts at these keys without boxing, or null if one may not fit a long. */
    public long @Nullable [] asLongs(int[] keys) {
        long[] counts = new long[keys.length];
        Page page = ZEROS;
        for (int i = 0; i < keys.length; i++) {
            if (i == 0 || keys[i] >> PAGE_BITS != keys[i - 1] >> PAGE_BITS) {
                page = pages.getOrDefault(keys[i] >> PAGE_BITS, ZEROS);
                if (!page.fitsLongs()) {
                    return null;
                }
            }
            counts[i] = page.low(keys[i] & (PAGE_SIZE - 1));
        }
        return counts;
    }

    /** Gives each count and its key, in time order. */
    public void forEachNonZero(ObjIntConsumer<Number> action) {
        pages.forEach((number, page) -> {
            for (int slot = 0; slot < PAGE_SIZE; slot++) {
                if (!page.isZero(slot)) {
                    action.accept(page.exact(slot), number << PAGE_BITS | slot);
                }
            }
        });
    }
}
