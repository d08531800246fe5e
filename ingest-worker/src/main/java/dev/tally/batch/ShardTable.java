package dev.tally.batch;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.event.LittleEndian;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * One shard's sums, in an open-addressed table of three longs a slot:
 *
 * <ol>
 *   <li>the group and the id's length, or 0 in a free slot;
 *   <li>the id itself if it fits, else 32 bits of its hash and its place in {@code longIds};
 *   <li>the sum.
 * </ol>
 *
 * <p>A batch's tables are far larger than the processor's cache. So counts are queued, in the same form, and their slots
 * fetched together: waiting for each in turn took a third of the worker's time.
 */
final class ShardTable {
    private static final Hasher64 HASHER = Hashing.komihash5_0();
    private static final int WIDTH = 3;
    private static final int INITIAL_SLOTS = 64;
    private static final int QUEUE = 32;
    private static final long HIGH_HALF = 0xFFFF_FFFF_0000_0000L;
    /** What a group adds to its step, in increments: its total, and the checks of its key and name. */
    private static final int GROUP_COST = 8;

    private final SeriesGroups names;
    private final long[] queue = new long[QUEUE * WIDTH];
    private final Ids queuedIds = new Ids();
    private int queueEnd;

    private long[] slots = new long[INITIAL_SLOTS * WIDTH];
    private int mask = INITIAL_SLOTS - 1;
    private Ids longIds = new Ids();
    private final BitSet groups = new BitSet();
    private int size;
    private int cost;
    private boolean splitSums;

    /** Keeps the compiler from dropping the reads that fetch slots early. */
    @SuppressWarnings("UnusedVariable")
    private long fetchedEarly;

    ShardTable(SeriesGroups names) {
        this.names = names;
    }

    /** Returns how many counts are now queued. At most {@link #QUEUE} may be. */
    int queue(int group, byte[] text, int start, int length, long count) {
        int at = queueEnd;
        queue[at] = (long) group << 32 | length;
        queue[at + 1] = length <= Long.BYTES
                ? pack(text, start, length)
                : (HASHER.hashBytesToLong(text, start, length) & HIGH_HALF) | queuedIds.append(text, start, length);
        queue[at + 2] = count;
        queueEnd = at + WIDTH;
        return queueEnd / WIDTH;
    }

    /** Whether so many queued counts fill the queue, or could take the step's cost to the limit. */
    boolean isDue(int queued, int costLimit) {
        return queued == QUEUE || cost + queued * (1 + GROUP_COST) >= costLimit;
    }

    /** Adds the queued counts to the sums, and returns by how many bytes the long ids grew. */
    int drainQueue() {
        if (queueEnd == 0) {
            return 0;
        }
        long fetched = 0;
        for (int at = 0; at < queueEnd; at += WIDTH) {
            int slot = home(queue[at], queue[at + 1]) * WIDTH;
            fetched += slots[slot] + slots[slot + 2];
        }
        for (int at = 0; at < queueEnd && queuedIds.length > 0 && longIds.length > 0; at += WIDTH) {
            int slot = home(queue[at], queue[at + 1]) * WIDTH;
            fetched += longIds.bytes[isLong(slots[slot]) ? (int) slots[slot + 1] : 0];
        }
        fetchedEarly = fetched;

        int before = longIds.length;
        for (int at = 0; at < queueEnd; at += WIDTH) {
            add(queue[at], queue[at + 1], queue[at + 2]);
        }
        queueEnd = 0;
        queuedIds.length = 0;
        return longIds.length - before;
    }

    private void add(long head, long id, long count) {
        long[] table = slots;
        int slot = home(head, id);
        for (int at = slot * WIDTH; table[at] != 0; at = slot * WIDTH) {
            if (table[at] == head
                    && (isLong(head) ? isSameLongId(table[at + 1], id, (int) head) : table[at + 1] == id)) {
                long before = table[at + 2];
                long sum = before + count;
                // A sum that would overflow stays as it is, and the count begins another.
                if (((before ^ sum) & (count ^ sum)) >= 0) {
                    table[at + 2] = sum;
                    return;
                }
                splitSums = true;
            }
            slot = (slot + 1) & mask;
        }
        insert(slot * WIDTH, head, id, count);
    }

    private void insert(int at, long head, long id, long count) {
        slots[at] = head;
        slots[at + 1] = isLong(head) ? (id & HIGH_HALF) | longIds.append(queuedIds.bytes, (int) id, (int) head) : id;
        slots[at + 2] = count;
        cost++;
        int group = (int) (head >>> 32);
        names.countSum(group);
        if (!groups.get(group)) {
            groups.set(group);
            cost += GROUP_COST;
        }
        if (++size > mask - (mask >> 2)) {
            grow();
        }
    }

    private static boolean isLong(long head) {
        return (int) head > Long.BYTES;
    }

    private static long pack(byte[] text, int start, int length) {
        if (start + Long.BYTES > text.length) {
            return pack(Arrays.copyOfRange(text, start, start + Long.BYTES), 0, length);
        }
        return LittleEndian.at(text, start) & (-1L >>> (Long.SIZE - Byte.SIZE * length));
    }

    private int home(long head, long id) {
        long key = isLong(head) ? id & HIGH_HALF : id;
        long mixed = (key ^ (key >>> 29) ^ (head * 0x9E37_79B9_7F4A_7C15L)) * 0xBF58_476D_1CE4_E5B9L;
        return (int) (mixed >>> 40) & mask;
    }

    private boolean isSameLongId(long held, long queued, int length) {
        int from = (int) held;
        int start = (int) queued;
        return ((held ^ queued) & HIGH_HALF) == 0
                && Arrays.equals(longIds.bytes, from, from + length, queuedIds.bytes, start, start + length);
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        mask = 2 * mask + 1;
        for (int from = 0; from < old.length; from += WIDTH) {
            if (old[from] != 0) {
                int slot = home(old[from], old[from + 1]);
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

    // In three methods, as the compiler took a second over one with all their loops and the visitor's code.
    void visit(IntPredicate chosenGroups, Batch.Visitor visitor) throws IOException {
        int[] first = new int[groups.length()];
        int[] next = chainByGroup(first);
        for (int group : groups.stream()
                .boxed()
                .sorted(Comparator.comparingInt(names::period))
                .toList()) {
            if (first[group] != 0 && chosenGroups.test(group)) {
                visitor.beginGroup(names.period(group), names.series(group));
                visitChain(first[group], next, visitor);
                visitor.endGroup();
            }
        }
    }

    /** Links each group's slots, from its first to the next of each. A link is a slot plus one. */
    private int[] chainByGroup(int[] first) {
        int[] next = new int[mask + 1];
        for (int slot = 0; slot <= mask; slot++) {
            if (slots[slot * WIDTH + 2] != 0) {
                int group = (int) (slots[slot * WIDTH] >>> 32);
                next[slot] = first[group];
                first[group] = slot + 1;
            }
        }
        return next;
    }

    private void visitChain(int first, int[] next, Batch.Visitor visitor) throws IOException {
        byte[] shortId = new byte[Long.BYTES];
        for (int link = first; link != 0; link = next[link - 1]) {
            int at = (link - 1) * WIDTH;
            boolean isLong = isLong(slots[at]);
            LittleEndian.set(shortId, 0, slots[at + 1]);
            visitor.add(
                    isLong ? longIds.bytes : shortId, isLong ? (int) slots[at + 1] : 0, (int) slots[at], slots[at + 2]);
        }
    }

    void clear() {
        // After a backlog, small batches should not pay for clearing and scanning a large table.
        if (size < mask / 16 && mask >= INITIAL_SLOTS) {
            mask >>= 1;
            slots = new long[(mask + 1) * WIDTH];
            longIds = new Ids();
        } else if (size > 0) {
            Arrays.fill(slots, 0);
        }
        groups.clear();
        longIds.length = 0;
        queuedIds.length = 0;
        queueEnd = 0;
        size = 0;
        cost = 0;
        splitSums = false;
    }

    /** Ids too long for a slot, end to end. */
    private static final class Ids {
        private byte[] bytes = new byte[0];
        private int length;

        int append(byte[] text, int start, int count) {
            int at = length;
            length += count;
            if (length > bytes.length) {
                bytes = Arrays.copyOf(bytes, length + length / 2);
            }
            System.arraycopy(text, start, bytes, at, count);
            return at;
        }
    }
}
