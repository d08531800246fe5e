package dev.tally.recount;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.flush.MicroBatch;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RecordSource;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.read.PartitionCursor;
import dev.tally.ingest.read.RecordReader;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.PartitionOffsets;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.store.format.Layout;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts again what a store has counted, under its own history of mappings, and hands over the sums. */
public final class Recounter {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int SHARD_LIMIT = 1_000;
    private static final long TEXT_LIMIT = 16 << 20;

    private final StoreSnapshot snapshot;
    private final TopicLog log;
    private final RecordSource source;
    private final MappingDecoders mappings;
    private final RecordReader reader;
    private final MicroBatch batch;

    public Recounter(
            StoreSnapshot snapshot, Layout layout, TopicLog log, RecordSource source, MappingDecoders mappings) {
        this.snapshot = snapshot;
        this.log = log;
        this.source = source;
        this.mappings = mappings;
        reader = new RecordReader(layout.sharding(), mappings, log);
        batch = new MicroBatch(new Batch(layout.periods(), layout.shards(), SHARD_LIMIT, TEXT_LIMIT));
    }

    /** From now on its sums are by the minute. */
    void sumByMinute() {
        sumByMinute(Instant.EPOCH);
    }

    /** Only those from this time on. */
    void sumByMinute(Instant from) {
        batch.sums.keepMinutes(from.toEpochMilli(), 0);
    }

    /** Leaves out the records before the first whose timestamp reaches this time. */
    public Pass begin(Partition partition, Instant since) {
        return begin(partition, firstOffset(partition, since));
    }

    long firstOffset(Partition partition, Instant since) {
        PartitionOffsets offsets = snapshot.offsets(partition);
        long first = Math.max(offsets.firstOffset(), offsets.extent().start());
        // A replayed copy counts at its original's time, not its own.
        return log.isReplay(partition.topic()) || since.toEpochMilli() <= 0
                ? first
                : Math.max(first, log.offsetAt(partition, since).orElse(Long.MAX_VALUE));
    }

    Pass begin(Partition partition, long from) {
        PartitionOffsets offsets = snapshot.offsets(partition);
        long end = offsets.furthest().offset();
        if (from >= end || offsets.furthest().history().spans().isEmpty()) {
            return new Pass(null);
        }
        PartitionCursor cursor = PartitionCursor.recounting(snapshot, partition, mappings, from, batch.sums.shards());
        source.seek(partition, cursor.next(), cursor.epoch());
        return new Pass(cursor);
    }

    /** One partition's reading. */
    public final class Pass {
        private final @Nullable PartitionCursor cursor;

        private Pass(@Nullable PartitionCursor cursor) {
            this.cursor = cursor;
        }

        /** The offset that is read next. */
        long next() {
            return cursor == null ? 0 : cursor.next();
        }

        /** The source must deliver nothing from this offset on. */
        public void readTo(long end, Consumer<Batch> sink) {
            if (cursor == null || cursor.next() >= end) {
                return;
            }
            Instant giveUp = Instant.now().plus(TIMEOUT);
            while (cursor.next() < end) {
                long before = cursor.next();
                try {
                    for (PartitionRecords slice : source.poll(Set.of(cursor.partition), POLL)) {
                        while (!reader.read(slice, cursor, batch, Integer.MIN_VALUE)) {
                            drain(sink);
                        }
                    }
                } catch (UnavailableException e) {
                    if (Instant.now().isAfter(giveUp)) {
                        throw e;
                    }
                    LockSupport.parkNanos(POLL.toNanos());
                    source.seek(cursor.partition, cursor.next(), cursor.epoch());
                    continue;
                }
                if (cursor.next() > before) {
                    giveUp = Instant.now().plus(TIMEOUT);
                } else if (Instant.now().isAfter(giveUp)) {
                    throw new UnavailableException(
                            "Kafka does not deliver " + cursor.partition + " from offset " + before);
                }
            }
            drain(sink);
        }

        private void drain(Consumer<Batch> sink) {
            sink.accept(batch.sums);
            batch.clear();
        }
    }
}
