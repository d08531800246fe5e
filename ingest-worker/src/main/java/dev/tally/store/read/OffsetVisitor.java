package dev.tally.store.read;

import dev.tally.event.Partition;
import java.util.Map;

/** A visitor that is also told which records the counts are the sum of. */
public interface OffsetVisitor extends CounterSource.Visitor {
    /** The counts that follow were read at the same instant as these offsets of their shard. */
    void at(int shard, Map<Partition, Long> offsets);
}
