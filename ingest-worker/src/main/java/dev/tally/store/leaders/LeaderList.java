package dev.tally.store.leaders;

import dev.tally.redis.Resp;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps the highest counts that it is offered. No listed entity has more than its entry says, no other has more than the
 * bound, and none has less than the lowest. The ends of a long's range stand for no limit.
 */
final class LeaderList {
    /** Before each entry. No UTF-8 text holds it. */
    static final byte SEPARATOR = (byte) 255;

    private record Entry(String entity, long count) {}

    private final List<Entry> entries = new ArrayList<>();
    private int depth;
    private long bound;
    private long lowest;
    private boolean trimmed;

    LeaderList(int depth) {
        this.depth = depth;
    }

    /** Of several offers for one entity, the highest stays. */
    void offer(String entity, long count) {
        if (count > bound) {
            entries.add(new Entry(entity, count));
            trimmed = false;
            if (entries.size() > 2L * depth) {
                trim();
            }
        } else if (count < lowest) {
            lowest = count;
        }
    }

    /** Allows for entities that were not offered, and have counts between these. */
    void widen(long low, long high) {
        lowest = Math.min(lowest, low);
        bound = Math.max(bound, high);
        trimmed = false;
    }

    /** Takes in an encoded list, unless it is empty. */
    void merge(byte[] encoded) {
        if (encoded.length > 0) {
            LeaderCursor other = new LeaderCursor(encoded);
            while (other.hasNext()) {
                long count = other.ceiling();
                offer(other.next(), count);
            }
            widen(other.lowest(), other.ceiling());
        }
    }

    void limitTo(int entryCount) {
        depth = Math.min(depth, entryCount);
        trim();
    }

    long bound() {
        if (!trimmed) {
            trim();
        }
        return bound;
    }

    long lowest() {
        return lowest;
    }

    /** As {@link LeaderCursor} reads it. */
    byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(Resp.utf8(bound() + " " + lowest));
        for (Entry entry : entries) {
            bytes.write(SEPARATOR);
            bytes.writeBytes(Resp.utf8(entry.count() + " " + entry.entity()));
        }
        return bytes.toByteArray();
    }

    private void trim() {
        entries.sort(Comparator.comparingLong(Entry::count).reversed());
        Set<String> seen = new HashSet<>();
        entries.removeIf(entry -> !seen.add(entry.entity()));
        if (entries.size() > depth) {
            bound = Math.max(bound, entries.get(depth).count());
        }
        entries.removeIf(entry -> entry.count() <= bound);
        trimmed = true;
    }
}
