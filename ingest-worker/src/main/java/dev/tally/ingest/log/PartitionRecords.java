package dev.tally.ingest.log;

import dev.tally.event.Partition;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import java.util.List;

/** Consecutive records of one partition, showing one at a time. A replayed copy shows its original's topic and time. */
public interface PartitionRecords extends RawRecord {
    Partition partition();

    /** Moves to the next record; at first there is none. */
    boolean advance();

    long offset();

    int epoch();

    /** Where reading goes on after the last record, which may be past transaction markers and aborted records. */
    long endOffset();

    int endEpoch();

    /** Where a replayed copy was rejected before, oldest first. Empty for a site's record. */
    List<RejectedAt> earlierRejections();

    /** Copies the record, since the slice moves on. */
    DeadLetterSink.Letter toDeadLetter(RejectedAt place, Rejection rejection);
}
