package dev.tally.ingest;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.store.Layout;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts again what a store has counted, under its own history of mappings, and hands over the sums. */
public final class Recount {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final int SHARD_LIMIT = 1_000;
    private static final long TEXT_LIMIT = 16 << 20;

    private final Survey survey;
    private final Log log;
    private final Source source;
    private final Mappings mappings;
    private final RecordReader reader;
    private final MicroBatch batch;

    public Recount(Survey survey, Layout layout, Log log, Source source, Mappings mappings) {
        this.survey = survey;
        this.log = log;
        this.source = source;
        this.mappings = mappings;
        reader = new RecordReader(layout.sharding(), mappings, log);
        batch = new MicroBatch(new Batch(layout.periods(), layout.shards(), SHARD_LIMIT, TEXT_LIMIT));
    }

    /** Leaves out the records before the first whose timestamp reaches this time. */
    public Pass begin(Partition partition, Instant since) {
        Standing standing = survey.standing(partition);
        long end = standing.furthest().offset();
        long first = Math.max(standing.firstOffset(), standing.extent().start());
        // A replayed copy counts at its original's time, not its own.
        long from = log.isReplay(partition.topic()) || since.toEpochMilli() <= 0
                ? first
                : Math.max(first, log.offsetAt(partition, since).orElse(end));
        if (from >= end || standing.furthest().history().spans().isEmpty()) {
            return new Pass(null);
        }
        Cursor cursor = Cursor.recounting(survey, partition, mappings, from);
        source.seek(partition, cursor.next(), cursor.epoch());
        return new Pass(cursor);
    }

    /** One partition's reading. */
    public final class Pass {
        private final @Nullable Cursor cursor;

        private Pass(@Nullable Cursor cursor) {
            this.cursor = cursor;
        }

        /** The source must deliver nothing from this offset on. */
        public void readTo(long end, Consumer<Batch> sink) {
            if (cursor == null || cursor.next() >= end) {
                return;
            }
            Instant giveUp = Instant.now().plus(PATIENCE);
            while (cursor.next() < end) {
                long before = cursor.next();
                try {
                    for (Slice slice : source.poll(Set.of(cursor.partition), POLL)) {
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
                    giveUp = Instant.now().plus(PATIENCE);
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
