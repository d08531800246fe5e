package dev.tally.ingest.log;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** A set of offsets, by topic and partition. Dead letters come in runs of offsets, so that each costs little more than a bit. */
public final class OffsetSet {
    private static final int PAGE_BITS = 12;

    private record Page(String topicId, int partition, long number) {}

    private final Map<Page, BitSet> pages = new HashMap<>();

    /** Returns whether the offset is new to the set. */
    public boolean add(RejectedAt rejectedAt) {
        Page key = new Page(rejectedAt.topicId(), rejectedAt.partition().number(), rejectedAt.offset() >> PAGE_BITS);
        BitSet page = pages.computeIfAbsent(key, unused -> new BitSet());
        int bit = (int) (rejectedAt.offset() & ((1 << PAGE_BITS) - 1));
        boolean isNew = !page.get(bit);
        page.set(bit);
        return isNew;
    }
}
