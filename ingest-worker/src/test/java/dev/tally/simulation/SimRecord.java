package dev.tally.simulation;

import dev.tally.ingest.log.RejectedAt;
import java.util.List;

/** An event that names its series twice, once for each mapping. A null name is a missing field, and a null schema needs no registry. */
record SimRecord(
        long offset,
        int epoch,
        List<String> entities,
        String firstName,
        String secondName,
        int day,
        long count,
        String id,
        String schema,
        List<RejectedAt> earlierRejections) {

    SimRecord copiedTo(long newOffset, int newEpoch, List<RejectedAt> places) {
        return new SimRecord(newOffset, newEpoch, entities, firstName, secondName, day, count, id, schema, places);
    }
}
