package dev.tally.batch;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.event.Series;
import java.util.Arrays;

/** Numbers a batch's distinct pairs of period and series, so that a sum needs only that number and its entity. */
final class SeriesGroups {
    private static final Hasher64 HASHER = Hashing.komihash5_0();
    private static final int INITIAL_SLOTS = 256;

    /** A group's id plus one, or 0 in a free slot. */
    private int[] slots = new int[INITIAL_SLOTS];

    private int[] periods = new int[INITIAL_SLOTS / 4];
    private byte[][] series = new byte[INITIAL_SLOTS / 4][];
    private int[] sums = new int[INITIAL_SLOTS / 4];
    private int size;

    int idOf(int period, byte[] text, int start, int length) {
        int slot = find(period, text, start, length);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        int id = size++;
        periods[id] = period;
        sums[id] = 0;
        series[id] = Arrays.copyOfRange(text, start, start + length);
        slots[slot] = size;
        if (size == periods.length) {
            grow();
        }
        return id;
    }

    private int find(int period, byte[] text, int start, int length) {
        int mask = slots.length - 1;
        int slot = ((int) HASHER.hashBytesToLong(text, start, length) + period * 0x9E3779B1) & mask;
        for (int id = slots[slot] - 1; id >= 0; id = slots[slot] - 1) {
            if (periods[id] == period && Arrays.equals(series[id], 0, series[id].length, text, start, start + length)) {
                break;
            }
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        periods = Arrays.copyOf(periods, 2 * size);
        sums = Arrays.copyOf(sums, 2 * size);
        series = Arrays.copyOf(series, 2 * size);
        slots = new int[2 * slots.length];
        for (int id = 0; id < size; id++) {
            slots[find(periods[id], series[id], 0, series[id].length)] = id + 1;
        }
    }

    int size() {
        return size;
    }

    void countSum(int id) {
        sums[id]++;
    }

    int sums(int id) {
        return sums[id];
    }

    int period(int id) {
        return periods[id];
    }

    boolean isOfBreakdowns(int id) {
        return series[id][0] == Series.SEPARATOR;
    }

    byte[] series(int id) {
        return isOfBreakdowns(id) ? Arrays.copyOfRange(series[id], 1, series[id].length) : series[id];
    }

    void clear() {
        Arrays.fill(slots, 0);
        size = 0;
    }
}
