package dev.tally.ingest.read;

import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.event.Sharding;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.flush.MicroBatch;
import dev.tally.ingest.flush.RecordOutcome;
import dev.tally.ingest.log.FencedException;
import dev.tally.ingest.log.OriginalPendingException;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RejectedAt;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.Position;
import java.util.List;

/** Takes records from a slice into the batch: decodes each, and adds what its shards lack. */
public final class RecordReader {
    private final Sharding sharding;
    private final MappingDecoders mappings;
    private final TopicLog log;
    private final Increments record = new Increments();
    private final VisitorRouter visitors = new VisitorRouter();
    private int[] shards = new int[16];
    private boolean sawReadable;

    public RecordReader(Sharding sharding, MappingDecoders mappings, TopicLog log) {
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
    public boolean read(PartitionRecords slice, PartitionCursor cursor, MicroBatch batch, int expiryHorizon) {
        boolean replay = log.isReplay(cursor.partition.topic());
        while (!batch.isFull()) {
            if (!slice.advance()) {
                cursor.moveTo(slice.endOffset(), slice.endEpoch());
                return true;
            }
            long offset = slice.offset();
            boolean isNew = cursor.isNew(offset);
            if (!isNew && cursor.contradicts(slice.epoch())) {
                throw new FencedException();
            }
            try {
                RecordDecoder decoder = cursor.decoderAt(offset);
                RecordOutcome outcome = replay && slice.value() != null && isCopyOfCounted(slice, cursor)
                        ? RecordOutcome.DUPLICATE
                        : count(slice, decoder, cursor, batch, isNew ? expiryHorizon : Integer.MIN_VALUE);
                if (isNew) {
                    batch.note(outcome);
                    if (outcome != RecordOutcome.DUPLICATE) {
                        batch.noteOptionalFaults(record.optionalFaults());
                    }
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

    private RecordOutcome count(
            PartitionRecords slice, RecordDecoder decoder, PartitionCursor cursor, MicroBatch batch, int expiryHorizon)
            throws Rejection {
        decode(slice, decoder);
        sawReadable |= slice.value() != null;
        long offset = slice.offset();
        if (cursor.wasRefused(offset, record)) {
            throw new Rejection(Rejection.Reason.UNKNOWN_SCHEMA, "the registry lacked its schema at the time");
        }
        cursor.noteRead(offset, record);
        if (record.size() == 0) {
            return RecordOutcome.FILTERED;
        }
        cursor.showToLaterMappings(offset, slice);
        if (cursor.repeats(offset, record)) {
            return RecordOutcome.DUPLICATE;
        }
        if (record.lineCount() > 0) {
            // Repeated lines have been removed.
            findShards();
        }
        int newest = Integer.MIN_VALUE;
        long eventsBefore = batch.events;
        for (int i = 0; i < record.size(); i++) {
            if (cursor.isLackedBy(shards[i], offset) && !cursor.erasures.covers(record, i)) {
                newest = Math.max(newest, batch.sums.add(shards[i], record, i));
                batch.events++;
            }
        }
        if (batch.events > eventsBefore && !cursor.isNew(offset)) {
            batch.recounted++;
        }
        if (record.hasVisitors()) {
            visitors.add(record, shards, cursor, offset, batch.sums);
        }
        if (newest < expiryHorizon) {
            batch.oldRecords.merge(newest, 1L, Long::sum);
        }
        return RecordOutcome.COUNTED;
    }

    // Every shard is found before anything is added, so that a record is counted or rejected whole.
    private void decode(RawRecord raw, RecordDecoder decoder) throws Rejection {
        decoder.decode(raw, record);
        findShards();
    }

    private void findShards() throws Rejection {
        if (record.size() > shards.length) {
            shards = new int[2 * record.size()];
        }
        for (int i = 0; i < record.size(); i++) {
            shards[i] = sharding.shardOf(record, i);
        }
    }

    /** A dead letter may outlive its rejection, in a crash or a recount. Then the original counts, and not its copy. */
    private boolean isCopyOfCounted(PartitionRecords copy, PartitionCursor cursor) throws Rejection {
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

    private boolean isCountedAt(RejectedAt place, PartitionRecords copy, PartitionCursor cursor) throws Rejection {
        if (copy.offset() >= cursor.offsets.extent().end()) {
            throw new OriginalPendingException();
        }
        Position passed = cursor.snapshot.past(place).orElse(null);
        List<MappingHistory.Span> spans =
                passed == null ? List.of() : passed.history().spansBelow(place.offset() + 1);
        if (passed == null || spans.isEmpty()) {
            return false;
        }
        String mappingId = spans.get(spans.size() - 1).mappingId();
        try {
            decode(copy, mappings.decoder(mappingId, cursor.snapshot));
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
    public boolean sawReadable() {
        return sawReadable;
    }
}
