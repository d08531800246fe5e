package dev.tally.recount;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.store.format.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.function.Predicate;

/** Reads a partition only as far as the first record of some kind. */
final class RecordSearch {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private RecordSearch() {}

    /** That record's offset, or one from {@code end} on if there is none. */
    static long first(
            BoundedSource source, Partition partition, long from, long end, Predicate<PartitionRecords> wanted) {
        long next = from;
        source.seek(partition, next, Position.NO_EPOCH);
        source.stopAt(partition, end);
        Instant giveUp = Instant.now().plus(TIMEOUT);
        while (next < end) {
            for (PartitionRecords records : source.poll(Set.of(partition), POLL)) {
                while (records.advance()) {
                    if (wanted.test(records)) {
                        return records.offset();
                    }
                }
                next = records.endOffset();
                giveUp = Instant.now().plus(TIMEOUT);
            }
            if (Instant.now().isAfter(giveUp)) {
                throw new UnavailableException("Kafka does not deliver " + partition + " from offset " + next);
            }
        }
        return next;
    }
}
