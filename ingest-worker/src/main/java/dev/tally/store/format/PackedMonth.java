package dev.tally.store.format;

import dev.tally.redis.Resp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One entity's counts in one month, and their packed form, which docs/reference/storage-format.md specifies. A slot is a period
 * counted from the month's first. Most counts are tiny, so the form spends two bits on a 1 that follows another count.
 */
public final class PackedMonth {
    public interface Visitor {
        void add(String series, int slot, long count);
    }

    /** A value takes series that have no name only up to this size. Further ones go to its owner's pages. */
    public static final int FLOOD_BYTES = 64 * 1024;

    private static final int MAX_SLOTS = 31 * 32;
    private static final int MAX_NAME_BYTES = 1 << 16;
    private static final int SPELLED_OUT = 1;

    /** A series has a further run only for counts that would overflow in the one before. */
    private final Map<String, List<Run>> runs = new LinkedHashMap<>();

    public static void unpack(byte[] packed, SeriesNames names, Visitor visitor) {
        BitReader bits = new BitReader(packed);
        while (bits.hasMore()) {
            int reference = bits.readGamma(SPELLED_OUT + names.size());
            String series = reference == SPELLED_OUT ? readName(bits) : names.get(reference - SPELLED_OUT - 1);
            boolean signed = bits.read(1) == 1;
            int slot = -1;
            for (int left = bits.readGamma(MAX_SLOTS); left > 0; left--) {
                slot += bits.readGamma(MAX_SLOTS - 1 - slot);
                long code = bits.readGamma();
                visitor.add(series, slot, signed ? (code >>> 1) ^ -(code & 1) : code);
            }
        }
    }

    private static String readName(BitReader bits) {
        byte[] name = new byte[bits.readGamma(MAX_NAME_BYTES)];
        for (int i = 0; i < name.length; i++) {
            name[i] = (byte) bits.read(Byte.SIZE);
        }
        return Resp.text(name);
    }

    public void add(String series, int slot, long count) {
        List<Run> ofSeries = runs.computeIfAbsent(series, unused -> new ArrayList<>(1));
        for (Run run : ofSeries) {
            if (run.add(slot, count)) {
                return;
            }
        }
        Run run = new Run();
        run.add(slot, count);
        ofSeries.add(run);
    }

    /**
     * Packs these counts together with a month that is packed already, and uses them up. Empty if every count is 0. Adds
     * new series to the names.
     */
    public byte[] packWith(byte[] packed, SeriesNames names) {
        BitWriter bits = new BitWriter(packed.length + packed.length / 8);
        Merger merger = new Merger(bits, names);
        unpack(packed, names, merger);
        merger.endRun();
        runs.forEach((series, ofSeries) -> ofSeries.forEach(run -> write(bits, series, run, names)));
        return bits.finish();
    }

    /** Takes in the series that gain counts, and writes the others straight out, as there may be very many. */
    private final class Merger implements Visitor {
        private final BitWriter bits;
        private final SeriesNames names;
        private final Run passing = new Run();
        private String series = "";
        private boolean gains;

        Merger(BitWriter bits, SeriesNames names) {
            this.bits = bits;
            this.names = names;
        }

        @Override
        public void add(String next, int slot, long count) {
            if (!next.equals(series)) {
                endRun();
                series = next;
                gains = runs.containsKey(next);
            }
            if (gains) {
                PackedMonth.this.add(series, slot, count);
            } else if (!passing.add(slot, count)) {
                endRun();
                passing.add(slot, count);
            }
        }

        void endRun() {
            write(bits, series, passing, names);
            passing.size = 0;
        }
    }

    private static void write(BitWriter bits, String series, Run run, SeriesNames names) {
        if (run.size > 0) {
            writeName(bits, series, names.indexOf(series));
            run.write(bits);
        }
    }

    private static void writeName(BitWriter bits, String series, int index) {
        bits.writeGamma(SPELLED_OUT + 1L + index);
        if (index < 0) {
            byte[] name = Resp.utf8(series);
            bits.writeGamma(name.length);
            for (byte character : name) {
                bits.write(character, Byte.SIZE);
            }
        }
    }

    /** Non-zero counts in slot order. */
    private static final class Run {
        private int[] slots = new int[4];
        private long[] counts = new long[4];
        private int size;

        /** False, and nothing changes, if the slot would overflow. */
        boolean add(int slot, long count) {
            int at = size == 0 || slot > slots[size - 1] ? ~size : Arrays.binarySearch(slots, 0, size, slot);
            if (at < 0) {
                if (count != 0) {
                    insert(~at, slot, count);
                }
                return true;
            }
            try {
                counts[at] = Math.addExact(counts[at], count);
            } catch (ArithmeticException overflow) {
                return false;
            }
            if (counts[at] == 0) {
                size--;
                System.arraycopy(slots, at + 1, slots, at, size - at);
                System.arraycopy(counts, at + 1, counts, at, size - at);
            }
            return true;
        }

        private void insert(int at, int slot, long count) {
            if (size == slots.length) {
                slots = Arrays.copyOf(slots, 8 * size);
                counts = Arrays.copyOf(counts, 8 * size);
            }
            System.arraycopy(slots, at, slots, at + 1, size - at);
            System.arraycopy(counts, at, counts, at + 1, size - at);
            slots[at] = slot;
            counts[at] = count;
            size++;
        }

        void write(BitWriter bits) {
            boolean signed = false;
            for (int i = 0; i < size; i++) {
                signed |= counts[i] < 0;
            }
            bits.write(signed ? 1 : 0, 1);
            bits.writeGamma(size);
            for (int i = 0; i < size; i++) {
                bits.writeGamma(slots[i] - (i == 0 ? -1L : slots[i - 1]));
                bits.writeGamma(signed ? (counts[i] << 1) ^ (counts[i] >> 63) : counts[i]);
            }
        }
    }
}
