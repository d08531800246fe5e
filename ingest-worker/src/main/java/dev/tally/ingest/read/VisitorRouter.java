package dev.tally.ingest.read;

import dev.tally.batch.Batch;
import dev.tally.event.HllRegisters;
import dev.tally.event.Increments;

/** Gives a record's visitors to the two shards that keep each: the entity's, and the one with that part of the site's. */
final class VisitorRouter {
    private final HllRegisters marks = new HllRegisters();

    /** The record's increments belong to {@code shards}. One that is not positive is a correction, and no visit. */
    void add(Increments record, int[] shards, PartitionCursor cursor, long offset, Batch batch) {
        for (int i = 0; i < record.size(); i++) {
            if (record.visitorLength(i) > 0 && record.count(i) > 0) {
                int mark = marks.of(record.text(), record.visitorStart(i), record.visitorLength(i));
                int siteShard = HllRegisters.siteShard(mark, batch.shards());
                // The site's sketches cannot forget an erased entity's earlier visitors, so they take its late ones
                // too.
                if (cursor.isLackedBy(shards[i], offset) && !cursor.erasures.coversVisit(record, i)) {
                    batch.addVisit(shards[i], record, i, mark, false);
                }
                if (cursor.isLackedBy(siteShard, offset)) {
                    batch.addVisit(siteShard, record, i, mark, true);
                }
            }
        }
    }
}
