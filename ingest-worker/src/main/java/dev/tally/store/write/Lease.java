package dev.tally.store.write;

import dev.tally.batch.Batch;
import dev.tally.event.Erasures;
import dev.tally.event.Partition;
import dev.tally.store.format.LeaseFields;
import dev.tally.store.format.Position;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One worker's sole right to count some partitions, held in every shard. A flush compares one sequence number, however
 * many partitions there are. That covers a repeated request, a rollback, and a claim by another worker, which ends the
 * lease. It never expires. Its state here moves ahead of the replies, so it is of no use after any failure.
 */
public final class Lease {
    /**
     * What a flush tells the shards besides its increments.
     *
     * @param read how far each of the lease's partitions has been read, in the order of the claim
     * @param freshAsOf for each, that covers every record from before this time; null if it has yet to get so far
     * @param toEveryShard also to those that the batch has nothing for, which would otherwise pin the resume point
     */
    public record Progress(List<Position> read, List<@Nullable Instant> freshAsOf, boolean toEveryShard) {
        public Progress(List<Position> read, @Nullable Instant ofAll, boolean toEveryShard) {
            this(read, Collections.nCopies(read.size(), ofAll), toEveryShard);
        }

        /** The time that holds for every partition, if each has one. */
        @Nullable
        Instant commonTime() {
            return freshAsOf.stream().anyMatch(Objects::isNull)
                    ? null
                    : freshAsOf.stream()
                            .filter(Objects::nonNull)
                            .min(Comparator.naturalOrder())
                            .orElseThrow();
        }
    }

    /** What this worker has last sent to one shard. */
    private static final class Sent {
        final List<Position> positions = new ArrayList<>();
        long sequence;
        long minutesFrom;

        @Nullable
        Instant freshAsOf;
        /** The shard lists these live hashes, if it has them. A hash that it does not list is left over. */
        final Set<String> liveKeys = new HashSet<>();

        @Nullable
        VisitLogEncoder visitLog;
    }

    private static final int MAX_KNOWN_KEYS = 256;

    private final Shards shards;
    private final String id = UUID.randomUUID().toString().replace("-", "");
    private final List<Partition> partitions;
    private final List<Sent> byShard = new ArrayList<>();
    private int fullFlushes;

    private Lease(Shards shards, List<Partition> partitions) {
        this.shards = shards;
        this.partitions = partitions;
    }

    /**
     * Claims the partitions in every shard. Nothing is counted until all have agreed, so two workers can never each
     * count the same records in some of them.
     *
     * @param positions for at least one partition, where each shard must stand
     * @param erasures the version of those by which the counts will be filtered, which each shard must have
     * @return empty if a shard stood elsewhere
     */
    public static Optional<Lease> claim(Shards shards, Map<Partition, List<Position>> positions, String erasures) {
        Lease lease = new Lease(shards, List.copyOf(positions.keySet()));
        List<ShardTransaction> claims = new ArrayList<>();
        for (int shard : shards.all()) {
            Sent sent = new Sent();
            ShardTransaction claim = new ShardTransaction(shards, shard);
            positions.forEach((partition, held) -> {
                sent.positions.add(held.get(shard));
                claim.move(partition, held.get(shard), held.get(shard));
            });
            claim.leaseTo(lease.id, erasures);
            claims.add(claim);
            lease.byShard.add(sent);
        }
        return ShardTransaction.applyAll(shards, claims) == 0 ? Optional.of(lease) : Optional.empty();
    }

    /** For shards that have recorded no erasure. */
    public static Optional<Lease> claim(Shards shards, Map<Partition, List<Position>> positions) {
        return claim(shards, positions, Erasures.NONE.version());
    }

    /** Where each shard stands in one of the lease's partitions. */
    public List<Position> positions(Partition partition) {
        int index = partitions.indexOf(partition);
        return byShard.stream().map(sent -> sent.positions.get(index)).toList();
    }

    /**
     * If it throws, any of the shards may have been written.
     *
     * @param backfilled the periods whose sums go straight to the sealed months, or null
     */
    public FlushOutcome flush(Batch batch, Progress progress, @Nullable IntPredicate backfilled) {
        List<ShardFlush> flushes = new ArrayList<>();
        Instant freshAsOf = progress.commonTime();
        for (int shard = 0; shard < byShard.size(); shard++) {
            if (progress.toEveryShard() || batch.size(shard) > 0 || batch.hasVisits(shard)) {
                flushes.add(next(shard, batch, freshAsOf, progress));
            }
        }
        fullFlushes += progress.toEveryShard() ? 1 : 0;
        FlushOutcome outcome = backfilled == null
                ? FlushOutcome.of(
                        shards.run(flushes.stream()
                                .map(flush -> flush.call(ShardFlush.Packed.NOTHING))
                                .toList()),
                        0)
                : BackfillWriter.applyAll(shards, flushes, batch, backfilled);
        for (ShardFlush flush : flushes) {
            Set<String> known = byShard.get(flush.shard).liveKeys;
            if (known.size() > MAX_KNOWN_KEYS) {
                known.clear();
            }
            known.addAll(flush.liveKeys());
        }
        return outcome;
    }

    private ShardFlush next(int shard, Batch batch, @Nullable Instant freshAsOf, Progress progress) {
        Sent sent = byShard.get(shard);
        ShardFlush flush = new ShardFlush(shards, shard, batch, id, sent.sequence++, sent.liveKeys);
        boolean moved = advance(sent, progress.read(), flush);
        if (moved || freshAsOf == null) {
            // Until the lease has a time, each partition's own goes with its offset.
            flush.set(
                    LeaseFields.offsets(id),
                    LeaseFields.offsetsText(sent.positions, freshAsOf == null ? progress.freshAsOf() : List.of()));
        }
        if (batch.hasVisits(shard)) {
            if (sent.visitLog == null) {
                sent.visitLog = new VisitLogEncoder(byShard.size());
            }
            flush.append(sent.visitLog.encode(batch.visits(shard)));
        }

        if (freshAsOf != null && !freshAsOf.equals(sent.freshAsOf)) {
            sent.freshAsOf = freshAsOf;
            flush.markFresh(freshAsOf);
        }
        if (batch.minutesCompleteFrom() > sent.minutesFrom && batch.size(shard) > 0) {
            sent.minutesFrom = batch.minutesCompleteFrom();
            flush.raiseMinutesFrom(sent.minutesFrom);
        }
        if (progress.toEveryShard()) {
            flush.checkKeys(fullFlushes);
        }
        return flush;
    }

    /** Returns whether any offset moved. A shard that was ahead at the resume stays where it is. */
    private boolean advance(Sent sent, List<Position> read, ShardFlush flush) {
        boolean moved = false;
        for (int i = 0; i < read.size(); i++) {
            Position held = sent.positions.get(i);
            Position end = read.get(i);
            if (held.offset() < end.offset()) {
                moved = true;
                sent.positions.set(i, end);
                if (!end.refusals().equals(held.refusals())) {
                    flush.set(
                            ShardState.REFUSED + partitions.get(i),
                            end.refusals().text());
                }
            }
        }
        return moved;
    }
}
