package dev.tally.batch;

import dev.tally.event.HllRegisters;
import java.util.Arrays;

/** One shard's marks, in an open-addressed table. A slot is a sketch's number above a mark, or 0 if it is free. */
final class RegisterTable {
    /** What a sketch adds to its step, in increments: the checks of its name and type, and its PFADD. */
    private static final int SKETCH_COST = 5;
    /** Redis walks a sparse sketch to a mark's register, which in the longest takes more than an increment. */
    private static final int MARK_COST = 2;

    private final SeriesGroups sketches = new SeriesGroups();
    private long[] slots = new long[16];
    private int size;

    /** Returns whether the sketch is new to the table. */
    boolean add(int date, byte[] subject, int length, int mark) {
        int known = sketches.size();
        put((long) sketches.idOf(date, subject, 0, length) << HllRegisters.BITS | mark);
        if (size > slots.length / 2) {
            long[] old = slots;
            slots = new long[2 * old.length];
            size = 0;
            Arrays.stream(old).filter(entry -> entry != 0).forEach(this::put);
        }
        return sketches.size() > known;
    }

    private void put(long entry) {
        long register = entry >>> HllRegisters.RANK_BITS;
        int mask = slots.length - 1;
        int slot = (int) ((register * 0x9E37_79B9_7F4A_7C15L) >>> 40) & mask;
        while (slots[slot] != 0 && slots[slot] >>> HllRegisters.RANK_BITS != register) {
            slot = (slot + 1) & mask;
        }
        size += slots[slot] == 0 ? 1 : 0;
        slots[slot] = Math.max(slots[slot], entry);
    }

    int cost() {
        return sketches.size() * SKETCH_COST + size * MARK_COST;
    }

    void visit(SketchUpdates.Visitor visitor) {
        long[] entries =
                Arrays.stream(slots).filter(entry -> entry != 0).sorted().toArray();
        for (int from = 0, to = 0; from < entries.length; from = to) {
            int sketch = (int) (entries[from] >>> HllRegisters.BITS);
            while (to < entries.length && entries[to] >>> HllRegisters.BITS == sketch) {
                to++;
            }
            int[] marks = new int[to - from];
            for (int i = 0; i < marks.length; i++) {
                marks[i] = (int) entries[from + i] & ((1 << HllRegisters.BITS) - 1);
            }
            visitor.sketch(sketches.period(sketch), sketches.series(sketch), marks);
        }
    }
}
