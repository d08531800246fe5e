package dev.tally.batch;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;

/**
 * The ids of a partition's latest records, as 104-bit hashes. It keeps two generations of {@code span} offsets each, so
 * that forgetting is the clearing of a table.
 */
public final class DuplicateWindow {
    private static final int OFFSET_BITS = 24;
    private static final long OFFSET_MASK = (1L << OFFSET_BITS) - 1;
    private static final Hasher64 FIRST_HASH = Hashing.komihash5_0(1);
    private static final Hasher64 SECOND_HASH = Hashing.xxh3_64(2);

    private final int span;
    private Generation current = new Generation();
    private Generation previous = new Generation();

    /** Looks back at most {@code span} offsets. */
    public DuplicateWindow(int span) {
        if (span > OFFSET_MASK) {
            throw new IllegalArgumentException("a window of " + span + " offsets is too long");
        }
        this.span = span;
    }

    /**
     * Notes the id at this offset, and says if it also stood in the {@code window} offsets before. Offsets ascend.
     *
     * @param content a hash of whatever else a repeat must share
     */
    public boolean repeats(long offset, byte[] text, int start, int length, long content, int window) {
        if (offset - current.firstOffset >= span) {
            Generation oldest = previous;
            previous = current;
            current = oldest;
            current.clear(offset);
        }
        long hash = (FIRST_HASH.hashBytesToLong(text, start, length) + 2 * content) | 1;
        long check = SECOND_HASH.hashBytesToLong(text, start, length) & ~OFFSET_MASK;
        long seenAt = current.put(hash, check, offset);
        if (seenAt < 0) {
            seenAt = previous.offsetIn(previous.find(hash, check));
        }
        return seenAt >= 0 && offset - seenAt <= window;
    }

    /** The memory that it takes once both generations are as large as the larger is now. */
    public long bytes() {
        return 2L * Long.BYTES * Math.max(current.slots.length, previous.slots.length);
    }

    /** Two longs a slot: the hash, or 0 in a free slot; then more hash bits above the offset within the generation. */
    private static final class Generation {
        private long[] slots = new long[16];
        private long firstOffset;
        private int size;

        int find(long hash, long check) {
            int mask = slots.length - 2;
            int at = (int) (hash >>> 32) & mask;
            while (slots[at] != 0 && (slots[at] != hash || (slots[at + 1] & ~OFFSET_MASK) != check)) {
                at = (at + 2) & mask;
            }
            return at;
        }

        long offsetIn(int at) {
            return slots[at] == 0 ? -1 : firstOffset + (slots[at + 1] & OFFSET_MASK);
        }

        /** Returns the id's earlier offset, or -1. */
        long put(long hash, long check, long offset) {
            int at = find(hash, check);
            long earlier = offsetIn(at);
            slots[at] = hash;
            slots[at + 1] = check | (offset - firstOffset);
            if (earlier < 0 && ++size > slots.length / 3) {
                grow();
            }
            return earlier;
        }

        private void grow() {
            long[] old = slots;
            slots = new long[2 * old.length];
            for (int from = 0; from < old.length; from += 2) {
                if (old[from] != 0) {
                    System.arraycopy(old, from, slots, find(old[from], old[from + 1] & ~OFFSET_MASK), 2);
                }
            }
        }

        void clear(long newFirstOffset) {
            Arrays.fill(slots, 0);
            firstOffset = newFirstOffset;
            size = 0;
        }
    }
}
