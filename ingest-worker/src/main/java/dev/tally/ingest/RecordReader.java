package dev.tally.ingest;

import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.event.Sharding;
import dev.tally.fault.UnavailableException;
import dev.tally.store.History;
import dev.tally.store.Position;
import java.util.List;

/** Takes records from a slice into the batch: decodes each, and adds what its shards lack. */
final class RecordReader {
    private final Sharding sharding;
    private final Mappings mappings;
    private final Log log;
    private final Increments record = new Increments();
    private final VisitorMarker visitors = new VisitorMarker();
    private int[] shards = new int[16];
    private boolean sawReadable;

    RecordReader(Sharding sharding, Mappings mappings, Log log) {
        this.sharding = sharding;
        this.mappings = mappings;
        this.log = log;
    }

    /**
     * Returns whether the slice is used up, rather than the batch full.
     *
     * @param expiryHorizon no period from this one on can expire
     * @throws UnavailableException if the slice's present record cannot be judged yet; the cursor stands before it
     */
    boolean read(Slice slice, Cursor cursor, MicroBatch batch, int expiryHorizon) {
        boolean replay = log.isReplay(cursor.partition.topic());
        while (!batch.isFull()) {
            if (!slice.advance()) {
                cursor.moveTo(slice.endOffset(), slice.endEpoch());
                return true;
            }
            long offset = slice.offset();
            boolean isNew = cursor.isNew(offset);
            if (!isNew && cursor.contradicts(slice.epoch())) {
                throw new Overtaken();
            }
            try {
                RecordDecoder decoder = cursor.decoderAt(offset);
                Outcome outcome = replay && slice.value() != null && isCopyOfCounted(slice, cursor)
                        ? Outcome.DUPLICATE
                        : count(slice, decoder, cursor, batch, isNew ? expiryHorizon : Integer.MIN_VALUE);
                if (isNew) {
                    batch.note(outcome);
                }
            } catch (Rejection rejection) {
                String schema = rejection.refusedSchema();
                if (schema != null && cursor.needsSchema(schema, offset)) {
                    throw new UnavailableException("The registry no longer has the schema " + schema
                            + ", which records already counted were written with (see --registry)");
                }
                if (isNew) {
                    batch.reject(slice.toDeadLetter(cursor.rejectedAt(offset), rejection));
                }
                if (schema != null) {
                    cursor.noteRefusal(schema, offset);
                }
            }
            cursor.moveTo(offset + 1, slice.epoch());
        }
        return false;
    }

    private Outcome count(Slice slice, RecordDecoder decoder, Cursor cursor, MicroBatch batch, int expiryHorizon)
            throws Rejection {
        decode(slice, decoder);
        sawReadable |= slice.value() != null;
        long offset = slice.offset();
        if (cursor.wasRefused(offset, record)) {
            throw new Rejection(Rejection.Reason.UNKNOWN_SCHEMA, "the registry lacked its schema at the time");
        }
        cursor.noteRead(offset, record);
        if (record.size() == 0) {
            return Outcome.FILTERED;
        }
        cursor.showToLaterMappings(offset, slice);
        if (cursor.repeats(offset, record)) {
            return Outcome.DUPLICATE;
        }
        int newest = Integer.MIN_VALUE;
        for (int i = 0; i < record.size(); i++) {
            if (cursor.isLackedBy(shards[i], offset)) {
                newest = Math.max(newest, batch.sums.add(shards[i], record, i));
                batch.events++;
            }
        }
        if (record.hasVisitors()) {
            visitors.add(record, shards, cursor, offset, batch.sums);
        }
        if (newest < expiryHorizon) {
            batch.oldRecords.merge(newest, 1L, Long::sum);
        }
        return Outcome.COUNTED;
    }

    // Every shard is found before anything is added, so that a record is counted or rejected whole.
    private void decode(RawRecord raw, RecordDecoder decoder) throws Rejection {
        decoder.decode(raw, record);
        if (record.size() > shards.length) {
            shards = new int[2 * record.size()];
        }
        for (int i = 0; i < record.size(); i++) {
            shards[i] = sharding.shardOf(record, i);
        }
    }

    /** A dead letter may outlive its rejection, in a crash or a recount. Then the original counts, and not its copy. */
    private boolean isCopyOfCounted(Slice copy, Cursor cursor) throws Rejection {
        List<RejectedAt> places = copy.earlierRejections();
        if (places.isEmpty()) {
            throw new Rejection(Rejection.Reason.MALFORMED, "it is in the replay topic, but is no dead letter");
        }
        for (RejectedAt place : places) {
            if (isCountedAt(place, copy, cursor)) {
                return true;
            }
        }
        return false;
    }

    private boolean isCountedAt(RejectedAt place, Slice copy, Cursor cursor) throws Rejection {
        if (copy.offset() >= cursor.standing.extent().end()) {
            throw new Unsettled();
        }
        Position passed = cursor.survey.past(place).orElse(null);
        List<History.Span> spans = passed == null ? List.of() : passed.history().spansBelow(place.offset() + 1);
        if (passed == null || spans.isEmpty()) {
            return false;
        }
        String mappingId = spans.get(spans.size() - 1).mappingId();
        try {
            decode(copy, mappings.decoder(mappingId, cursor.survey));
        } catch (Rejection rejectedThereToo) {
            // That the registry lacks the schema now says nothing about the original.
            if (rejectedThereToo.refusedSchema() != null) {
                throw rejectedThereToo;
            }
            return false;
        }
        // Under the mapping that rejected it, only a schema that came later can have let it count.
        String schema = record.registrySchema();
        return mappingId.equals(place.mappingId())
                ? schema != null && !passed.refusals().mayCover(schema, place.offset())
                : schema == null || !passed.refusals().covers(schema, place.offset());
    }

    /** Whether any record so far was in a form that its mapping could read. */
    boolean sawReadable() {
        return sawReadable;
    }

    /** A replayed copy needs a newer survey than its cursor's. */
    static final class Unsettled extends UnavailableException {
        Unsettled() {
            super("A replayed dead letter waits for its original's place to be counted");
        }
    }
}
