package dev.tally.batch;

import dev.tally.event.LittleEndian;
import java.util.Arrays;

/** The ids of some groups whose series is one to three words long, as most are. It spares the full hash and comparison. */
final class RecentGroupCache {
    private static final int SLOT_BITS = 8;
    private static final int WIDTH = 5;
    private static final long MIXER = 0x9E37_79B9_7F4A_7C15L;

    private final SeriesGroups groups;
    /** Each slot has a period and length, three words that cover the series, and the id. */
    private final long[] slots = new long[WIDTH << SLOT_BITS];

    RecentGroupCache(SeriesGroups groups) {
        this.groups = groups;
    }

    /** As {@link SeriesGroups#idOf}. */
    int idOf(int period, byte[] text, int start, int length) {
        if (length < Long.BYTES || length > 3 * Long.BYTES) {
            return groups.idOf(period, text, start, length);
        }
        long head = (long) period << 32 | length;
        long first = LittleEndian.at(text, start);
        long middle = LittleEndian.at(text, start + (length - Long.BYTES) / 2);
        long last = LittleEndian.at(text, start + length - Long.BYTES);
        long mixed = ((head ^ first ^ Long.rotateLeft(middle, 21)) * MIXER + last) * MIXER;
        int at = WIDTH * (int) (mixed >>> (Long.SIZE - SLOT_BITS));
        if (((slots[at] ^ head) | (slots[at + 1] ^ first) | (slots[at + 2] ^ middle) | (slots[at + 3] ^ last)) != 0) {
            slots[at] = head;
            slots[at + 1] = first;
            slots[at + 2] = middle;
            slots[at + 3] = last;
            slots[at + 4] = groups.idOf(period, text, start, length);
        }
        return (int) slots[at + 4];
    }

    void clear() {
        Arrays.fill(slots, 0);
    }
}
