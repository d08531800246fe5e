package dev.tally.recount;

import dev.tally.event.Partition;
import dev.tally.ingest.log.RecordSource;

/** A source that can be read in stretches. */
public interface BoundedSource extends RecordSource {
    /** Delivers nothing from this offset on, until another is given. */
    void stopAt(Partition partition, long offset);
}
