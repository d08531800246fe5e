package dev.tally.store.format;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.event.HllRegisters;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A HyperLogLog, with the registers and the estimate that Redis's own would have. */
public final class Sketch {
    /** 1.04 over the root of the number of registers. */
    public static final double STANDARD_ERROR = 0.0081;

    /** From this many, a list of marks would be as large as the registers. */
    private static final int MAX_LISTED = HllRegisters.REGISTERS / Integer.BYTES;

    private int[] listed = new int[4];
    private int size;
    private byte @Nullable [] ranks;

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

    /** The highest of each register that has one, ascending. */
    public int[] marks() {
        IntStream.Builder marks = IntStream.builder();
        forEach(marks);
        return marks.build().toArray();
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
