package dev.tally.simulation;

import dev.tally.ingest.log.RejectedAt;
import java.util.List;
import java.util.Objects;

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

    /** Since the epoch. It is one of 29 in its day, some of which share an hour. */
    int minute() {
        return day * 1_440 + Math.floorMod(Objects.hash(entities, count, firstName), 29) * 49;
    }

    /** Few enough that they come back. */
    String visitor() {
        return "visitor " + count % 25;
    }

    SimRecord copiedTo(long newOffset, int newEpoch, List<RejectedAt> places) {
        return new SimRecord(newOffset, newEpoch, entities, firstName, secondName, day, count, id, schema, places);
    }
}
