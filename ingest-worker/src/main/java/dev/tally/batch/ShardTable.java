package dev.tally.batch;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * One shard's sums, in an open-addressed table of three longs a slot, so that an event costs one cache miss:
 *
 * <ol>
 *   <li>the group and the id's length, or 0 in a free slot;
 *   <li>the id itself if it fits, else 32 bits of its hash and its place in {@code longIds};
 *   <li>the sum.
 * </ol>
 */
final class ShardTable {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final Hasher64 HASHER = Hashing.komihash5_0();
    private static final int WIDTH = 3;
    private static final int INITIAL_SLOTS = 64;
    private static final long HIGH_HALF = 0xFFFF_FFFF_0000_0000L;
    /** What a group adds to its step, in increments: its total, and the checks of its key and name. */
    private static final int GROUP_COST = 8;

    private long[] slots = new long[INITIAL_SLOTS * WIDTH];
    private int mask = INITIAL_SLOTS - 1;
    private byte[] longIds = new byte[0];
    private int longIdBytes;
    private final BitSet groups = new BitSet();
    private int size;
    private int cost;
    private boolean splitSums;

    /** Returns whether this made a new sum. */
    boolean add(int group, byte[] text, int start, int length, long count) {
        boolean inline = length <= Long.BYTES;
        long head = (long) group << 32 | length;
        long id = inline ? pack(text, start, length) : HASHER.hashBytesToLong(text, start, length) & HIGH_HALF;
        long[] table = slots;
        int slot = home(head, id);
        for (int at = slot * WIDTH; table[at] != 0; at = slot * WIDTH) {
            if (table[at] == head
                    && (inline ? table[at + 1] == id : isLongId(table[at + 1], id, text, start, length))) {
                long before = table[at + 2];
                long sum = before + count;
                // A sum that would overflow stays as it is, and the count begins another.
                if (((before ^ sum) & (count ^ sum)) >= 0) {
                    table[at + 2] = sum;
                    return false;
                }
                splitSums = true;
            }
            slot = (slot + 1) & mask;
        }
        insert(slot * WIDTH, head, inline ? id : id | keep(text, start, length), count);
        return true;
    }

    private void insert(int at, long head, long id, long count) {
        slots[at] = head;
        slots[at + 1] = id;
        slots[at + 2] = count;
        cost++;
        int group = (int) (head >>> 32);
        if (!groups.get(group)) {
            groups.set(group);
            cost += GROUP_COST;
        }
        if (++size > mask - (mask >> 2)) {
            grow();
        }
    }

    private static long pack(byte[] text, int start, int length) {
        if (start + Long.BYTES > text.length) {
            return pack(Arrays.copyOfRange(text, start, start + Long.BYTES), 0, length);
        }
        return (long) LONGS.get(text, start) & (-1L >>> (Long.SIZE - Byte.SIZE * length));
    }

    private int home(long head, long id) {
        long mixed = (id ^ id >>> 29 ^ head * 0x9E37_79B9_7F4A_7C15L) * 0xBF58_476D_1CE4_E5B9L;
        return (int) (mixed >>> 40) & mask;
    }

    private boolean isLongId(long held, long hash, byte[] text, int start, int length) {
        int from = (int) held;
        return (held & HIGH_HALF) == hash && Arrays.equals(longIds, from, from + length, text, start, start + length);
    }

    private int keep(byte[] text, int start, int length) {
        int at = longIdBytes;
        longIdBytes += length;
        if (longIdBytes > longIds.length) {
            longIds = Arrays.copyOf(longIds, longIdBytes + longIdBytes / 2);
        }
        System.arraycopy(text, start, longIds, at, length);
        return at;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        mask = 2 * mask + 1;
        for (int from = 0; from < old.length; from += WIDTH) {
            if (old[from] != 0) {
                int slot = home(old[from], (int) old[from] <= Long.BYTES ? old[from + 1] : old[from + 1] & HIGH_HALF);
                while (slots[slot * WIDTH] != 0) {
                    slot = (slot + 1) & mask;
                }
                System.arraycopy(old, from, slots, slot * WIDTH, WIDTH);
            }
        }
    }

    int size() {
        return size;
    }

    int cost() {
        return cost;
    }

    boolean hasSplitSums() {
        return splitSums;
    }

    IntStream groups() {
        return groups.stream();
    }

    void visit(Groups names, Batch.Visitor visitor) throws IOException {
        // Chains each group's slots together; a link is a slot plus one.
        int[] first = new int[groups.length()];
        int[] next = new int[mask + 1];
        for (int slot = 0; slot <= mask; slot++) {
            if (slots[slot * WIDTH + 2] != 0) {
                int group = (int) (slots[slot * WIDTH] >>> 32);
                next[slot] = first[group];
                first[group] = slot + 1;
            }
        }
        byte[] shortId = new byte[Long.BYTES];
        for (int group = groups.nextSetBit(0); group >= 0; group = groups.nextSetBit(group + 1)) {
            if (first[group] == 0) {
                continue;
            }
            visitor.beginGroup(names.period(group), names.series(group));
            for (int link = first[group]; link != 0; link = next[link - 1]) {
                int at = (link - 1) * WIDTH;
                int length = (int) slots[at];
                if (length <= Long.BYTES) {
                    LONGS.set(shortId, 0, slots[at + 1]);
                    visitor.add(shortId, 0, length, slots[at + 2]);
                } else {
                    visitor.add(longIds, (int) slots[at + 1], length, slots[at + 2]);
                }
            }
            visitor.endGroup();
        }
    }

    void clear() {
        // After a backlog, small batches should not pay for clearing and scanning a large table.
        if (size < mask / 16 && mask >= INITIAL_SLOTS) {
            mask >>= 1;
            slots = new long[(mask + 1) * WIDTH];
            longIds = new byte[0];
        } else if (size > 0) {
            Arrays.fill(slots, 0);
        }
        groups.clear();
        longIdBytes = 0;
        size = 0;
        cost = 0;
        splitSums = false;
    }
}
