package dev.tally.event;

import java.util.Arrays;
import org.apache.commons.codec.digest.MurmurHash2;

/**
 * Reduces a visitor to a mark, which is all that a HyperLogLog keeps of one: a register and a rank, 20 bits in all. They
 * are those that Redis's own PFADD finds for the same bytes. Marks sort by register, then by rank. Not thread-safe.
 */
public final class HllRegisters {
    public static final int REGISTER_BITS = 14;
    public static final int REGISTERS = 1 << REGISTER_BITS;
    public static final int RANK_BITS = 6;
    public static final int MAX_RANK = Long.SIZE - REGISTER_BITS + 1;
    public static final int BITS = REGISTER_BITS + RANK_BITS;
    /** Of Redis's MurmurHash64A. */
    public static final int SEED = 0xadc83b19;

    private byte[] visitor = {};

    public int of(byte[] text, int start, int length) {
        if (length > visitor.length) {
            visitor = Arrays.copyOf(visitor, 2 * length);
        }
        System.arraycopy(text, start, visitor, 0, length);
        long hash = MurmurHash2.hash64(visitor, length, SEED);
        int rank = Math.min(MAX_RANK, Long.numberOfTrailingZeros(hash >>> REGISTER_BITS) + 1);
        return mark((int) hash & (REGISTERS - 1), rank);
    }

    public static int mark(int register, int rank) {
        return register << RANK_BITS | rank;
    }

    public static int register(int mark) {
        return mark >>> RANK_BITS;
    }

    public static int rank(int mark) {
        return mark & ((1 << RANK_BITS) - 1);
    }

    /**
     * The shard that keeps this mark of the whole site's visitors. Each keeps a block of the registers, so all their
     * parts together are hardly larger than one sketch.
     */
    public static int siteShard(int mark, int shards) {
        return register(mark) * shards / REGISTERS;
    }
}
