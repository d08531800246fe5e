package dev.tally.store.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.event.HllRegisters;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A HyperLogLog in the worker's memory. Sketches are merged here, since PFCOUNT and PFMERGE write, and reach neither
 * across shards nor across servers. The estimate is the one that PFCOUNT would give.
 */
public final class Sketch {
    /** 1.04 over the root of the number of registers. */
    public static final double STANDARD_ERROR = 0.0081;

    private static final byte[] MAGIC = "HYLL".getBytes(US_ASCII);
    private static final int HEADER_BYTES = 16;
    private static final int DENSE_BYTES = HEADER_BYTES + HllRegisters.REGISTERS * HllRegisters.RANK_BITS / Byte.SIZE;
    /** From this many, a list of marks would be as large as the registers. */
    private static final int MAX_LISTED = HllRegisters.REGISTERS / Integer.BYTES;

    private int[] listed = new int[4];
    private int size;
    private byte @Nullable [] ranks;

    /** Reads Redis's dense or sparse string. Empty if it is neither. */
    public static Optional<Sketch> decode(byte[] stored) {
        if (stored.length < HEADER_BYTES || !Arrays.equals(stored, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            return Optional.empty();
        }
        Sketch sketch = new Sketch();
        byte encoding = stored[MAGIC.length];
        boolean whole = encoding == 0 ? sketch.readDense(stored) : encoding == 1 && sketch.readSparse(stored);
        return whole ? Optional.of(sketch) : Optional.empty();
    }

    private boolean readDense(byte[] stored) {
        if (stored.length != DENSE_BYTES) {
            return false;
        }
        byte[] all = new byte[HllRegisters.REGISTERS];
        // Three bytes hold four registers, from the lowest bit up.
        for (int at = HEADER_BYTES, register = 0; at < stored.length; at += 3) {
            int bits = (stored[at] & 0xFF) | (stored[at + 1] & 0xFF) << 8 | (stored[at + 2] & 0xFF) << 16;
            for (int i = 0; i < 4; i++, bits >>>= HllRegisters.RANK_BITS) {
                all[register++] = (byte) HllRegisters.rank(bits);
            }
        }
        ranks = all;
        return true;
    }

    private boolean readSparse(byte[] stored) {
        int register = 0;
        int at = HEADER_BYTES;
        while (at < stored.length && register < HllRegisters.REGISTERS) {
            int code = stored[at++] & 0xFF;
            if (code >= 0x80) {
                for (int run = (code & 3) + 1; run > 0; run--) {
                    add(HllRegisters.mark(register++ % HllRegisters.REGISTERS, (code >> 2 & 0x1F) + 1));
                }
            } else if (code < 0x40) {
                register += code + 1;
            } else if (at < stored.length) {
                register += ((code & 0x3F) << Byte.SIZE | (stored[at++] & 0xFF)) + 1;
            }
        }
        return at == stored.length && register == HllRegisters.REGISTERS;
    }

    public void add(int mark) {
        if (ranks == null && size == MAX_LISTED) {
            byte[] all = new byte[HllRegisters.REGISTERS];
            forEach(each -> all[HllRegisters.register(each)] = (byte) HllRegisters.rank(each));
            ranks = all;
            listed = new int[0];
        }
        if (ranks != null) {
            ranks[HllRegisters.register(mark)] =
                    (byte) Math.max(ranks[HllRegisters.register(mark)], HllRegisters.rank(mark));
            return;
        }
        if (size == listed.length) {
            listed = Arrays.copyOf(listed, 2 * size);
        }
        listed[size++] = mark;
    }

    /** What its registers take in memory. */
    public int heapBytes() {
        return ranks != null ? ranks.length : listed.length * Integer.BYTES;
    }

    public void addAll(Sketch other) {
        other.forEach(this::add);
    }

    /** Gives the highest mark of each register that has one, ascending. */
    private void forEach(IntConsumer action) {
        if (ranks != null) {
            for (int register = 0; register < ranks.length; register++) {
                if (ranks[register] > 0) {
                    action.accept(HllRegisters.mark(register, ranks[register]));
                }
            }
            return;
        }
        Arrays.sort(listed, 0, size);
        for (int i = 0; i < size; i++) {
            if (i + 1 == size || HllRegisters.register(listed[i + 1]) != HllRegisters.register(listed[i])) {
                action.accept(listed[i]);
            }
        }
    }

    /** Equal for sketches with the same registers, and 0 for an empty one. */
    public long digest() {
        long[] digest = {0};
        forEach(mark -> digest[0] = Hashing.xxh3_64().hashLongLongToLong(digest[0], mark));
        return digest[0];
    }

    /** By the improved estimator of Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog sketches". */
    public long estimate() {
        int[] registersOfRank = new int[1 << HllRegisters.RANK_BITS];
        forEach(mark -> registersOfRank[HllRegisters.rank(mark)]++);
        double registers = HllRegisters.REGISTERS;
        double empty = registers - Arrays.stream(registersOfRank).sum();
        // Its correction for the highest rank is left out: that matters only near 2^64 visitors.
        double sum = 0;
        for (int rank = HllRegisters.MAX_RANK; rank > 0; rank--) {
            sum = (sum + registersOfRank[rank]) / 2;
        }
        return empty == registers
                ? 0
                : Math.round(registers * registers / (2 * Math.log(2)) / (sum + registers * sigma(empty / registers)));
    }

    /** x + x^2 + 2 x^4 + 4 x^8 + ..., for x below 1. */
    private static double sigma(double x) {
        double sum = x;
        for (double power = x * x, weight = 1; sum + power * weight > sum; power *= power, weight *= 2) {
            sum += power * weight;
        }
        return sum;
    }
}
