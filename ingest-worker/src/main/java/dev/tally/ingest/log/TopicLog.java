package dev.tally.ingest.log;

import dev.tally.event.Erasures;
import dev.tally.event.Partition;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** What can be asked about the topics. Thread-safe; a call may block, and throws if Kafka does not answer. */
public interface TopicLog {
    /**
     * What a partition holds.
     *
     * @param end the high watermark; an open transaction keeps a reader short of it
     * @param epoch the present leader's, or negative if unknown
     */
    record OffsetRange(String topicId, long start, long end, int epoch) {}

    /** The ends were read just after the time given. */
    record Bounds(Instant time, Map<Partition, OffsetRange> extents) {}

    Bounds bounds();

    Map<String, String> topicIds();

    /** Whether the topic holds replayed dead letters rather than a site's records. */
    boolean isReplay(String topic);

    /** Whether the store's group has committed any offset. */
    boolean hasCommits();

    /** What a worker last left beside the log about its store. It outlives Redis and the group's commits. */
    Optional<String> storeDescriptor();

    /** Every erasure that has been made, as far as this user may read them. */
    Erasures erasures();

    /** The first offset with a timestamp at or after this time. */
    OptionalLong offsetAt(Partition partition, Instant time);

    /** The timestamp of the first record at or after the offset, or the present if there is none. */
    Instant timeAt(Partition partition, long offset);

    /** Where the log parts from the one in which this offset was reached in this epoch, if it does so earlier. */
    OptionalLong divergence(Partition partition, long offset, int epoch);
}
