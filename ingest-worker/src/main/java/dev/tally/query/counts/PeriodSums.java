package dev.tally.query.counts;

import dev.tally.query.question.Timeline;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;

/**
 * One series' counts by the keys of a {@link Timeline}. They lie in small pages, so that a rare event costs little
 * however long the range is. A count is a Long, or a BigInteger where that is too small.
 */
public final class PeriodSums {
    private static final int PAGE_BITS = 5;
    private static final int PAGE_SIZE = 1 << PAGE_BITS;
    private static final SumBlock ZEROS = new SumBlock(PAGE_SIZE);
    private static final int[] NO_NUMBERS = {};
    private static final SumBlock[] NO_PAGES = {};

    /** The pages' numbers, which rise. */
    private int[] numbers = NO_NUMBERS;

    private SumBlock[] pages = NO_PAGES;
    private int size;
    private final SumBlock total = new SumBlock(1);
    // Addends mostly come in runs of neighbouring periods.
    private SumBlock recent = ZEROS;
    private int recentNumber = Integer.MIN_VALUE;

    public void add(int key, long addend) {
        if (key >> PAGE_BITS != recentNumber) {
            recentNumber = key >> PAGE_BITS;
            recent = page(recentNumber);
        }
        recent.add(key & (PAGE_SIZE - 1), addend);
        total.add(0, addend);
    }

    void add(PeriodSums other) {
        for (int i = 0; i < other.size; i++) {
            page(other.numbers[i]).add(other.pages[i]);
        }
        total.add(other.total);
    }

    private SumBlock page(int number) {
        int at = size == 0 || number > numbers[size - 1] ? ~size : Arrays.binarySearch(numbers, 0, size, number);
        if (at < 0) {
            at = ~at;
            if (size == numbers.length) {
                numbers = Arrays.copyOf(numbers, 4 * size + 1);
                pages = Arrays.copyOf(pages, numbers.length);
            }
            System.arraycopy(numbers, at, numbers, at + 1, size - at);
            System.arraycopy(pages, at, pages, at + 1, size - at);
            numbers[at] = number;
            pages[at] = new SumBlock(PAGE_SIZE);
            size++;
        }
        return pages[at];
    }

    private SumBlock pageOrZeros(int number) {
        int at = Arrays.binarySearch(numbers, 0, size, number);
        return at < 0 ? ZEROS : pages[at];
    }

    /** For a measure whose periods do not add up. */
    public void replaceTotal(long value) {
        total.add(0, value - total().longValue());
    }

    /** About how much heap the periods take. */
    long pageBytes() {
        return (long) size * (PAGE_SIZE * Long.BYTES + 64);
    }

    /** Forgets all but the total. */
    void dropPeriods() {
        numbers = NO_NUMBERS;
        pages = NO_PAGES;
        size = 0;
        recent = ZEROS;
        recentNumber = Integer.MIN_VALUE;
    }

    public Number total() {
        return total.exact(0);
    }

    public Number at(int key) {
        return pageOrZeros(key >> PAGE_BITS).exact(key & (PAGE_SIZE - 1));
    }

    /** Whether every period's count fits a long. */
    public boolean fitsLongs() {
        for (int i = 0; i < size; i++) {
            if (!pages[i].fitsLongs()) {
                return false;
            }
        }
        return true;
    }

    /** The counts at some of these keys, without boxing. They are right only if all fit a long. */
    public void copy(int[] keys, int from, int length, long[] into) {
        for (int i = 0; i < length; ) {
            int number = keys[from + i] >> PAGE_BITS;
            SumBlock page = pageOrZeros(number);
            for (; i < length && keys[from + i] >> PAGE_BITS == number; i++) {
                into[i] = page.low(keys[from + i] & (PAGE_SIZE - 1));
            }
        }
    }

    /** Gives each count and its key, in time order. */
    public void forEachNonZero(ObjIntConsumer<Number> action) {
        for (int i = 0; i < size; i++) {
            SumBlock page = pages[i];
            for (int slot = 0; slot < PAGE_SIZE; slot++) {
                if (!page.isZero(slot)) {
                    action.accept(page.exact(slot), numbers[i] << PAGE_BITS | slot);
                }
            }
        }
    }
}
