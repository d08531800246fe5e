package dev.tally.ingest.read;

import dev.tally.batch.DuplicateWindow;
import dev.tally.event.ErasureFilter;
import dev.tally.event.Increments;
import dev.tally.event.Partition;
import dev.tally.event.RawRecord;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.ingest.flush.ReadPosition;
import dev.tally.ingest.flush.ShardPositions;
import dev.tally.ingest.log.FencedException;
import dev.tally.ingest.log.RejectedAt;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.PartitionOffsets;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.Position;
import dev.tally.store.format.SchemaRefusals;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/** One partition's reading, unbroken since its resume. For the poll loop alone; a flush has its {@link ShardPositions}. */
public final class PartitionCursor {
    public final Partition partition;
    final StoreSnapshot snapshot;
    final PartitionOffsets offsets;
    final ErasureFilter erasures;

    private final ShardPositions shardPositions;

    private final List<MappingHistory.Span> spans;
    private final RecordDecoder[] decoders;
    private final long[] countedBelow;
    private final long countedByAnyBelow;
    private final DuplicateWindow ids;
    private final Increments readByLater = new Increments();
    /** Schemas that the registry lacked while the duplicate window was refilled. */
    private final Set<String> missedInWindow = new HashSet<>();

    private SchemaRefusals refusals;
    private String lastSchemaRead = "";
    /** Each line takes a place in the duplicate window, as a record does, which bounds its memory. */
    private long extraLines;

    private int span;
    private long nextSpanFrom;
    private long next;
    private int epoch;
    private long handedOver;

    public PartitionCursor(
            StoreSnapshot snapshot, Partition partition, MappingHistory history, MappingDecoders mappings) {
        this(
                snapshot,
                partition,
                history,
                mappings,
                snapshot.offsets(partition).positions().stream()
                        .mapToLong(Position::offset)
                        .toArray());
    }

    /** Counts from an offset on as if no shard had got further, under the mappings that they did count by. */
    public static PartitionCursor recounting(
            StoreSnapshot snapshot, Partition partition, MappingDecoders mappings, long from, int shards) {
        return new PartitionCursor(
                snapshot,
                partition,
                snapshot.offsets(partition).furthest().history(),
                mappings,
                LongStream.generate(() -> from).limit(shards).toArray());
    }

    private PartitionCursor(
            StoreSnapshot snapshot,
            Partition partition,
            MappingHistory history,
            MappingDecoders mappings,
            long[] countedBelow) {
        this.partition = partition;
        this.snapshot = snapshot;
        offsets = snapshot.offsets(partition);
        erasures = snapshot.erasures();
        shardPositions = new ShardPositions(offsets, history, snapshot.bounds().time(), erasures.version());
        spans = history.spans();
        decoders = spans.stream()
                .map(each -> mappings.decoder(each.mappingId(), snapshot))
                .toArray(RecordDecoder[]::new);
        this.countedBelow = countedBelow;
        countedByAnyBelow = offsets.furthest().offset();
        refusals = offsets.furthest().refusals();

        int window = 0;
        for (RecordDecoder decoder : decoders) {
            window = Math.max(window, decoder.duplicateWindow());
        }
        ids = new DuplicateWindow(window);
        // Reading begins a window early, since which records repeat must follow from the log alone.
        long lowest = Arrays.stream(countedBelow).min().orElseThrow();
        long firstReadable = Math.max(offsets.firstOffset(), offsets.extent().start());
        next = Math.min(lowest, Math.max(firstReadable, lowest - window));
        epoch = next == countedByAnyBelow ? offsets.furthest().epoch() : Position.NO_EPOCH;
        handedOver = next;
        enterSpan(0);
    }

    private void enterSpan(int index) {
        span = index;
        nextSpanFrom = index + 1 < spans.size() ? spans.get(index + 1).from() : Long.MAX_VALUE;
    }

    /** The decoder of the mapping in force at the offset. Offsets ascend. */
    RecordDecoder decoderAt(long offset) {
        while (offset >= nextSpanFrom) {
            enterSpan(span + 1);
        }
        return decoders[span];
    }

    RejectedAt rejectedAt(long offset) {
        // By its first id, so that a record which is rejected again in a recount is the same letter.
        return new RejectedAt(
                partition, offset, offsets.topicIds().get(0), spans.get(span).mappingId());
    }

    /** Notes a valid record's id, and says whether it is a producer's repeat. */
    boolean repeats(long offset, Increments record) {
        boolean repeats = repeatsIn(span, offset, record);
        extraLines += Math.max(0, record.lineCount() - 1);
        return repeats;
    }

    /** Two mappings may find different content in one record, so each span compares only what it read itself. */
    private boolean repeatsIn(int index, long offset, Increments record) {
        if (record.lineCount() == 0) {
            return repeatsIn(index, offset, record, record.idStart(), record.idLength(), 0, record.size());
        }
        record.removeRepeatedLines(
                (idStart, idLength, from, to) -> repeatsIn(index, offset, record, idStart, idLength, from, to));
        return record.size() == 0;
    }

    private boolean repeatsIn(int index, long offset, Increments record, int idStart, int idLength, int from, int to) {
        int window = idLength > 0 ? decoders[index].duplicateWindow() : 0;
        if (window == 0) {
            return false;
        }
        long content = decoders[index].comparesContentOfRepeats() ? record.contentHash(from, to) + index + 1 : 0;
        return ids.repeats(offset + extraLines, record.text(), idStart, idLength, content, window);
    }

    /** Lets the mappings that begin within a window of a valid record read it too, so that they know its repeats. */
    void showToLaterMappings(long offset, RawRecord raw) {
        for (int later = span + 1; later < decoders.length; later++) {
            RecordDecoder decoder = decoders[later];
            if (decoder.comparesContentOfRepeats() && spans.get(later).from() - offset <= decoder.duplicateWindow()) {
                try {
                    decoder.decode(raw, readByLater);
                    repeatsIn(later, offset, readByLater);
                } catch (Rejection rejected) {
                    // It rejects a repeat too.
                }
            }
        }
    }

    public long windowBytes() {
        return ids.bytes();
    }

    /** Whether no shard had passed the offset at the resume. Otherwise its dead letter, if any, was written. */
    boolean isNew(long offset) {
        return offset >= countedByAnyBelow;
    }

    void noteRefusal(String schema, long offset) {
        if (isNew(offset)) {
            refusals = refusals.with(schema, offset);
        } else if (!refusals.mayCover(schema, offset)) {
            missedInWindow.add(schema);
        }
        lastSchemaRead = "";
    }

    void noteRead(long offset, Increments record) {
        String schema = record.registrySchema();
        if (schema != null && !schema.equals(lastSchemaRead)) {
            // The schema is back, and this record may repeat one whose id could not be read.
            if (missedInWindow.contains(schema)) {
                throw new FencedException();
            }
            if (isNew(offset)) {
                refusals = refusals.read(schema, offset);
                lastSchemaRead = schema;
            }
        }
    }

    /** Whether a shard still lacks this record, whose schema the registry had when the store first passed it. */
    boolean needsSchema(String schema, long offset) {
        return !isNew(offset)
                && Arrays.stream(countedBelow).anyMatch(counted -> counted <= offset)
                && !refusals.mayCover(schema, offset);
    }

    /** Whether the registry lacked the record's schema when the store first passed it. */
    boolean wasRefused(long offset, Increments record) {
        return !isNew(offset) && record.registrySchema() != null && refusals.covers(record.registrySchema(), offset);
    }

    boolean isLackedBy(int shard, long offset) {
        return offset >= countedBelow[shard];
    }

    /** A record already counted cannot be of a later epoch than the last one counted, unless the log was rewritten. */
    boolean contradicts(int epochOfOldRecord) {
        int counted = offsets.furthest().epoch();
        return counted != Position.NO_EPOCH && epochOfOldRecord > counted;
    }

    void moveTo(long offset, int epochBefore) {
        next = offset;
        epoch = epochBefore;
    }

    public long next() {
        return next;
    }

    public int epoch() {
        return epoch;
    }

    public boolean hasUnflushedProgress() {
        return next > handedOver;
    }

    /** Gives the progress so far to a flush. */
    public ReadPosition handOver() {
        handedOver = next;

        return new ReadPosition(shardPositions, next, epoch, refusals);
    }

    /** Whether it has read all that the partition held at the resume. */
    public boolean isCaughtUp() {
        return next >= offsets.extent().end();
    }

    /** The records that remain, by the log's bounds as a flush last saw them. */
    public long lag() {
        return Math.max(0, shardPositions.knownEnd() - next);
    }
}
