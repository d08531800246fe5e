package dev.tally.store.read;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.fault.TallyException;
import dev.tally.store.owner.CounterField;
import dev.tally.store.owner.Owner;
import dev.tally.support.MemoryBudget;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;

/** Goes through the parts of one entity's lists in one live hash, and gives each counter once, in little memory. */
final class ListedCounters {
    private static final Hasher64 HASHER = Hashing.komihash5_0();

    private final List<ListReads.Found> parts;
    /** Open-addressed: where each field that was given lies, as its part and its first byte; or 0. */
    private final long[] seen;

    private ListedCounters(List<ListReads.Found> parts) {
        this.parts = parts;
        int lines = parts.stream()
                .mapToInt(part ->
                        1 + (int) part.counts().chars().filter(c -> c == '\n').count())
                .sum();
        int slots = 4 * Integer.highestOneBit(lines);
        MemoryBudget.charge((long) Long.BYTES * slots);
        seen = new long[slots];
    }

    /** The count is empty for a counter that is gone. */
    static void forEach(List<ListReads.Found> parts, BiConsumer<CounterField, String> consumer) {
        ListedCounters counters = new ListedCounters(parts);
        for (int part = 0; part < parts.size(); part++) {
            counters.visit(part, consumer);
        }
        MemoryBudget.charge(-(long) Long.BYTES * counters.seen.length);
    }

    private void visit(int part, BiConsumer<CounterField, String> consumer) {
        byte[] fields = parts.get(part).fields();
        String[] counts = parts.get(part).counts().split("\n", -1);
        for (int start = 1, index = 0; start < fields.length; index++) {
            int end = endOfField(fields, start);
            CounterField counter = CounterField.parse(Arrays.copyOfRange(fields, start, end));
            if (counter == null || index == counts.length) {
                throw new TallyException("A list of live counters in the store is damaged");
            }
            if (isFirst(part, start, end)) {
                consumer.accept(counter, counts[index]);
            }
            start = end + 1;
        }
    }

    private boolean isFirst(int part, int start, int end) {
        byte[] fields = parts.get(part).fields();
        int mask = seen.length - 1;
        int slot = (int) HASHER.hashBytesToLong(fields, start, end - start) & mask;
        for (; seen[slot] != 0; slot = (slot + 1) & mask) {
            byte[] other = parts.get((int) (seen[slot] >>> Integer.SIZE)).fields();
            int otherStart = (int) seen[slot];
            if (Arrays.equals(fields, start, end, other, otherStart, endOfField(other, otherStart))) {
                return false;
            }
        }
        seen[slot] = (long) part << Integer.SIZE | start;
        return true;
    }

    private static int endOfField(byte[] fields, int start) {
        int end = start;
        while (end < fields.length && fields[end] != Owner.PART_SEPARATOR) {
            end++;
        }
        return end;
    }
}
