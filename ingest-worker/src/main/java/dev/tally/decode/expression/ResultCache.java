package dev.tally.decode.expression;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.Cells;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The results of one topic's terms, by the bytes of their inputs. Keys are compared in full, so a hit is never wrong.
 * When it is full it forgets everything.
 */
final class ResultCache {
    private static final int MAX_ENTRIES = 1 << 15;
    private static final int MAX_BYTES = 4 << 20;
    private static final int MAX_KEY_BYTES = 2_048;
    private static final int MAX_RESULT_BYTES = 16_384;
    /** Bounds the work that keys made to collide can cause. */
    private static final int MAX_PROBES = 16;

    private static final Hasher64 HASH = Hashing.komihash5_0();
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** The high half of a key's hash and its entry's number, from 1; or 0. */
    private long[] slots = {};

    private int[] keyEnds = {};
    private TermResult[] results = {};
    /** The entries' keys, one after another, and then the current key. */
    private byte[] keys = new byte[2 * MAX_KEY_BYTES];

    private int entries;
    private int keyStart;
    private int keyEnd;
    private int heldBytes;
    private long hash;
    private int freeSlot;

    /** Returns false if the inputs cannot be a key: a failure, a list, an object or a long text is among them. */
    boolean setKey(int term, Cells cells, int[] inputs) {
        LONGS.set(keys, keyStart, (long) term);
        int at = keyStart + Integer.BYTES;
        for (int cell : inputs) {
            if (cell == CellLookup.NONE) {
                return false;
            }
            byte type = cells.isEmptyText(cell) ? Cells.TEXT : cells.type(cell);
            long value = type == Cells.ABSENT ? 0 : cells.value(cell);
            int length = type == Cells.TEXT ? Cells.length(value) : 0;
            if (type == Cells.LIST || type == Cells.OBJECT || at + 1 + Long.BYTES + length > keyStart + MAX_KEY_BYTES) {
                return false;
            }
            keys[at] = type;
            LONGS.set(keys, at + 1, type == Cells.TEXT ? (long) length : value);
            at += 1 + Long.BYTES;
            if (length > 0) {
                System.arraycopy(cells.text(), Cells.start(value), keys, at, length);
                at += length;
            }
        }
        keyEnd = at;
        return true;
    }

    /** For the current key. */
    @Nullable
    TermResult get() {
        if (slots.length == 0) {
            slots = new long[2 * MAX_ENTRIES];
            keyEnds = new int[MAX_ENTRIES + 1];
            results = new TermResult[MAX_ENTRIES + 1];
        }
        hash = HASH.hashBytesToLong(keys, keyStart, keyEnd - keyStart);
        for (int probe = 0; probe < MAX_PROBES; probe++) {
            freeSlot = ((int) hash + probe) & (slots.length - 1);
            long slot = slots[freeSlot];
            if (slot == 0) {
                break;
            }
            int entry = (int) slot;
            if ((slot ^ hash) >>> 32 == 0
                    && Arrays.equals(keys, keyEnds[entry - 1], keyEnds[entry], keys, keyStart, keyEnd)) {
                return results[entry];
            }
        }
        return null;
    }

    /** For the current key, after {@link #get} has missed. */
    void put(TermResult result) {
        int resultBytes = result.bytes();
        if (resultBytes > MAX_RESULT_BYTES) {
            return;
        }
        slots[freeSlot] = (hash >>> 32 << 32) | ++entries;
        keyEnds[entries] = keyEnd;
        results[entries] = result;
        heldBytes += keyEnd - keyStart + resultBytes;
        keyStart = keyEnd;
        if (entries == MAX_ENTRIES || heldBytes > MAX_BYTES) {
            Arrays.fill(slots, 0);
            Arrays.fill(results, TermResult.FALSE);
            entries = 0;
            heldBytes = 0;
            keyStart = 0;
        } else if (keyStart + MAX_KEY_BYTES > keys.length) {
            keys = Arrays.copyOf(keys, Math.min(2 * keys.length, MAX_BYTES + MAX_KEY_BYTES));
        }
    }
}
