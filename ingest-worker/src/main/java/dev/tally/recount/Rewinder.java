package dev.tally.recount;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.event.Sharding;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.store.format.Position;
import dev.tally.store.generation.GenerationCopier;
import dev.tally.store.generation.UnfinishedShards;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.FlushOutcome;
import dev.tally.store.write.Lease;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleConsumer;

/**
 * Takes a copy back to a plan's starts: it subtracts what the records from there on had added to the days that were
 * copied. All shards then stand level, whatever offsets their parts were copied at, and can be counted on as usual.
 */
final class Rewinder {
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

    void rewind(TopicLog log, BoundedSource source, MappingDecoders mappings, DoubleConsumer progress) {
        // Taken after the copy, so that its history of mappings covers every offset that was copied.
        StoreSnapshot snapshot = new StoreSnapshot(old, log);
        Recounter recounter = new Recounter(snapshot, old.layout(), log, source, mappings);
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
            for (long end : ends(snapshot, partition, copiedAt)) {
                source.stopAt(partition, end);
                pass.readTo(end, batch -> {
                    subtract(batch, partition, end);
                    progress.accept((before + pass.next()) / total);
                });
            }
            done += span(snapshot, partition);
        }
        flush();
        target.finish(this::flush);
    }

    private long span(StoreSnapshot snapshot, Partition partition) {
        return snapshot.offsets(partition).furthest().offset()
                - plan.start(partition).offset();
    }

    /** The offsets that parts were copied at, ascending. Each must lie on the one line from the start to the present. */
    private long[] ends(StoreSnapshot snapshot, Partition partition, List<Map<Partition, Position>> copiedAt) {
        Position start = plan.start(partition);
        Position unread = new Position(snapshot.offsets(partition).firstOffset(), Position.NO_EPOCH, start.history());
        Position furthest = snapshot.offsets(partition).furthest();
        List<Position> positions = copiedAt.stream()
                .map(each -> each.getOrDefault(partition, unread))
                .distinct()
                .toList();
        if (snapshot.stop(partition).isPresent()
                || !positions.stream().allMatch(each -> start.isContinuedBy(each) && each.isContinuedBy(furthest))) {
            throw new UnavailableException(
                    "The store or the log went back in " + partition + " while the store was copied");
        }
        return positions.stream()
                .mapToLong(Position::offset)
                .distinct()
                .sorted()
                .toArray();
    }

    /** Takes the sums of records that lie between the previous end and this one. */
    private void subtract(Batch batch, Partition partition, long end) {
        int firstNew = periods.first(Objects.requireNonNull(plan.since()));
        try {
            for (int shard = 0; shard < batch.shards(); shard++) {
                int oldShard = shard;
                batch.visit(
                        shard,
                        period -> period < firstNew && wasCopied(oldShard, period, partition, end),
                        new Negator());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean wasCopied(int shard, int period, Partition partition, long end) {
        Position copied = copier.positions(shard, periods.month(period)).get(partition);
        return copied != null && end <= copied.offset();
    }

    private void flush() {
        FlushOutcome outcome = lease.flush(negated, atStarts, null);
        if (outcome.refused() > 0) {
            throw UnfinishedShards.lostWrites();
        }
        negated.clear();
    }

    private final class Negator implements Batch.Visitor {
        private int period;
        private byte[] series = {};

        @Override
        public void beginGroup(int ofPeriod, byte[] ofSeries) {
            period = ofPeriod;
            series = ofSeries;
        }

        @Override
        public void add(byte[] entity, int start, int length, long sum) {
            int shard = sharding.shardOf(entity, start, length);
            // In two parts, as the least long has no negative.
            negated.add(shard, period, series, entity, start, length, -(sum / 2));
            negated.add(shard, period, series, entity, start, length, sum / 2 - sum);
            if (negated.isFull()) {
                flush();
            }
        }

        @Override
        public void endGroup() {}
    }
}
