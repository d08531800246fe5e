package dev.tally.recount;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.event.Sharding;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.Position;
import dev.tally.store.generation.BreakdownCounts;
import dev.tally.store.generation.GenerationCopier;
import dev.tally.store.generation.UnfinishedShards;
import dev.tally.store.seal.Sealer;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.Lease;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.IntPredicate;

/**
 * Takes a copy back to a plan's starts: it subtracts what the records from there on had added to the days that were
 * copied. All shards then stand level, whatever offsets their parts were copied at, and can be counted on as usual.
 */
final class Rewinder implements BreakdownCounts.Sink {
    private static final int SHARD_LIMIT = 2_000;
    private static final long TEXT_LIMIT = 16 << 20;

    private final Shards old;
    private final RecountPlan plan;
    private final GenerationCopier copier;
    private final UnfinishedShards target;
    private final Periods periods;
    private final Sharding sharding;
    private final Batch negated;
    private final Lease lease;
    private final Map<Partition, Long> readUpTo = new HashMap<>();
    private final Lease.Progress atStarts;

    Rewinder(Shards old, RecountPlan plan, GenerationCopier copier, UnfinishedShards target) {
        this.old = old;
        this.plan = plan;
        this.copier = copier;
        this.target = target;
        Shards shards = target.shards();
        periods = shards.layout().periods();
        sharding = shards.layout().sharding();
        negated = new Batch(periods, shards.layout().shards(), SHARD_LIMIT, TEXT_LIMIT);
        Map<Partition, List<Position>> positions = new LinkedHashMap<>();
        plan.starts()
                .forEach((partition, start) -> positions.put(partition, Collections.nCopies(negated.shards(), start)));
        lease = Lease.claim(shards, positions).orElseThrow(UnfinishedShards::lostWrites);
        atStarts =
                new Lease.Progress(positions.keySet().stream().map(plan::start).toList(), (Instant) null, true);
    }

    /** Every batch of records is also shown to the observer. */
    void rewind(
            TopicLog log,
            BoundedSource source,
            MappingDecoders mappings,
            Consumer<Batch> observer,
            DoubleConsumer progress) {
        // Taken after the copy, so that its history of mappings covers every offset that was copied.
        StoreSnapshot snapshot = new StoreSnapshot(old, log);
        Recounter recounter = new Recounter(snapshot, old.layout(), log, source, mappings);
        Instant firstNew = Objects.requireNonNull(plan.since())
                .atStartOfDay(periods.zone())
                .toInstant();
        target.set(
                MinuteWindow.FROM_FIELD,
                String.valueOf(
                        Math.min(firstNew.toEpochMilli(), copier.minutesFrom().toEpochMilli())));
        // Also if minutes are off by now: the shards still say which of them are complete.
        recounter.sumByMinute(copier.minutesFrom());
        List<Map<Partition, Position>> copiedAt = copier.allPositions();
        double total = Math.max(
                1,
                plan.starts().keySet().stream()
                        .mapToLong(each -> span(snapshot, each))
                        .sum());
        long done = 0;
        for (Partition partition : plan.snapshot().partitions()) {
            long start = plan.start(partition).offset();
            long before = done - start;
            Recounter.Pass pass = recounter.begin(partition, start);
            for (long end : plan.offsetsOf(copiedAt, snapshot, partition)) {
                readUpTo.put(partition, end);
                source.stopAt(partition, end);
                pass.readTo(end, batch -> {
                    subtract(batch, partition, end);
                    observer.accept(batch);
                    progress.accept((before + pass.next()) / total);
                });
            }
            done += span(snapshot, partition);
        }
        flush();
    }

    /** How far it has read the partition. */
    long readUpTo(Partition partition) {
        return readUpTo.getOrDefault(partition, plan.start(partition).offset());
    }

    /** Declares the shards whole. */
    void finish() {
        target.finish(this::flush);
    }

    private long span(StoreSnapshot snapshot, Partition partition) {
        return snapshot.offsets(partition).furthest().offset()
                - plan.start(partition).offset();
    }

    /** Takes the sums of records that lie between the previous end and this one. */
    private void subtract(Batch batch, Partition partition, long end) {
        int firstNew = periods.first(Objects.requireNonNull(plan.since()));
        try {
            for (int shard = 0; shard < batch.shards(); shard++) {
                int oldShard = shard;
                IntPredicate copied =
                        period -> periods.stored(period) < firstNew && wasCopied(oldShard, period, partition, end);
                batch.visit(shard, copied, new Negator(copied, new byte[0]));
                batch.visitBreakdowns(shard, new Negator(copied, new byte[] {Series.SEPARATOR}));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean wasCopied(int shard, int period, Partition partition, long end) {
        Position copied = copier.positions(shard, periods.month(period)).get(partition);
        return copied != null && end <= copied.offset();
    }

    @Override
    public void add(int period, byte[] series, byte[] id, long count) {
        addPending(period, series, id, 0, id.length, count);
    }

    /** Seals what it has been given, which would take several times the memory if it stayed live. */
    @Override
    public void endMonth() {
        flush();
        Sealer sealer = new Sealer(target.shards());
        ShardInventory.ofAll(target.shards()).forEach(inventory -> sealer.seal(inventory, period -> true));
    }

    /** A breakdown's id begins with its entity. */
    private void addPending(int period, byte[] series, byte[] id, int start, int length, long count) {
        int entityLength = 0;
        while (entityLength < length && id[start + entityLength] != Batch.BREAKDOWN_SEPARATOR) {
            entityLength++;
        }
        negated.add(sharding.shardOf(id, start, entityLength), period, series, id, start, length, count);
        if (negated.isFull()) {
            flush();
        }
    }

    private void flush() {
        flush(negated);
        negated.clear();
    }

    /** Writes a batch without moving the shards' offsets. Minutes are sealed at once, as each would be a live hash. */
    void flush(Batch batch) {
        if (lease.flush(batch, atStarts, batch.size(Periods::isMinute) > 0 ? Periods::isMinute : null)
                        .refused()
                > 0) {
            throw UnfinishedShards.lostWrites();
        }
    }

    private final class Negator implements Batch.Visitor {
        private final IntPredicate chosen;
        private final byte[] prefix;
        private boolean isChosen;
        private int period;
        private byte[] series = {};

        /** {@code prefix} is what a batch puts before such series. */
        Negator(IntPredicate chosen, byte[] prefix) {
            this.prefix = prefix;
            this.chosen = chosen;
        }

        @Override
        public void beginGroup(int ofPeriod, byte[] ofSeries) {
            period = ofPeriod;
            isChosen = chosen.test(period);
            series = ByteBuffer.allocate(prefix.length + ofSeries.length)
                    .put(prefix)
                    .put(ofSeries)
                    .array();
        }

        @Override
        public void add(byte[] entity, int start, int length, long sum) {
            if (isChosen) {
                // In two parts, as the least long has no negative.
                addPending(period, series, entity, start, length, -(sum / 2));
                addPending(period, series, entity, start, length, sum / 2 - sum);
            }
        }

        @Override
        public void endGroup() {}
    }
}
