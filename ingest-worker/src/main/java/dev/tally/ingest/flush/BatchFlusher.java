package dev.tally.ingest.flush;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.FencedException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.store.format.Position;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.BackfillWriter;
import dev.tally.store.write.ShardTransaction;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one batch after another: its dead letters first, then one step for each shard. */
public final class BatchFlusher {
    private static final Logger LOG = LoggerFactory.getLogger(BatchFlusher.class);
    private static final Duration BOUNDS_INTERVAL = Duration.ofSeconds(1);
    private static final Duration BOUNDS_RETRY = Duration.ofSeconds(15);

    private final Shards shards;
    private final TopicLog log;
    private final DeadLetterSink deadLetters;
    private final MaintenanceScheduler maintenance;
    private final IngestMeters meters;
    private final InstantSource clock;
    private final long backfillSums;
    /** Letters whose flush then failed. Without this, a long outage would write them again on every try. */
    private final Set<DeadLetterSink.Letter> writtenLetters = new HashSet<>();

    private Instant boundsDue = Instant.MIN;
    private boolean boundsFailed;

    public BatchFlusher(
            Shards shards,
            TopicLog log,
            DeadLetterSink deadLetters,
            MaintenanceScheduler maintenance,
            IngestMeters meters,
            InstantSource clock,
            BatchLimits limits) {
        this.shards = shards;
        this.log = log;
        this.deadLetters = deadLetters;
        this.maintenance = maintenance;
        this.meters = meters;
        this.clock = clock;
        backfillSums = limits.backfillSums(shards.layout().shards());
    }

    /**
     * Returns the offsets to commit. If it throws, any of the shards may have taken its step.
     *
     * @param toEveryShard also to those that the batch has nothing for, which would otherwise pin the resume point
     */
    public Map<Partition, Long> write(MicroBatch batch, List<ReadPosition> progress, boolean toEveryShard) {
        TopicLog.Bounds bounds = checkTopics(progress, toEveryShard);
        writeLetters(batch.letters);
        maintenance.beforeFlush(batch.sums);

        long started = System.nanoTime();
        ShardTransaction[] steps = new ShardTransaction[shards.layout().shards()];
        List<ShardTransaction> wanted = new ArrayList<>();
        for (int shard = 0; shard < steps.length; shard++) {
            if (toEveryShard || batch.sums.size(shard) > 0 || batch.sums.hasVisits(shard)) {
                steps[shard] = new ShardTransaction(shards, shard);
                steps[shard].count(batch.sums);
                wanted.add(steps[shard]);
            }
        }
        Map<Partition, Long> confirmed = new HashMap<>();
        for (ReadPosition read : progress) {
            move(steps, read, read.shardPositions().freshAsOf(read.next(), bounds), toEveryShard);
            confirmed.put(read.shardPositions().partition, read.shardPositions().confirmed(read.next()));
        }
        ShardTransaction.Outcome outcome = maintenance
                .backfilled(batch.sums, backfillSums)
                .map(old -> BackfillWriter.applyAll(shards, wanted, batch.sums, old))
                .orElseGet(() -> ShardTransaction.applyAll(shards, wanted));
        if (outcome.parked() > 0) {
            LOG.error("{} increments met a value that is no count, and were parked", outcome.parked());
        }
        if (outcome.refused() > 0) {
            throw new FencedException();
        }
        if (!batch.letters.isEmpty()) {
            writtenLetters.clear();
        }
        maintenance.afterFlush(batch.sums, outcome.sealed());
        meters.flushed(batch, maintenance.floorPeriod(), outcome.parked(), System.nanoTime() - started);
        return confirmed;
    }

    private void writeLetters(List<DeadLetterSink.Letter> letters) {
        deadLetters.write(letters.stream()
                .filter(letter -> !writtenLetters.contains(letter))
                .toList());
        writtenLetters.addAll(letters);
    }

    // The positions move ahead of the reply: after any failure they are thrown away.
    private static void move(
            @Nullable ShardTransaction[] steps, ReadPosition read, @Nullable Instant freshAsOf, boolean evenIfStill) {
        ShardPositions shardPositions = read.shardPositions();
        Position end = shardPositions.positions[0].at(read.next(), read.epoch()).withRefusals(read.refusals());
        for (int shard = 0; shard < steps.length; shard++) {
            ShardTransaction transaction = steps[shard];
            Position held = shardPositions.positions[shard];
            boolean advances = held.offset() < end.offset();
            if (transaction != null && (advances || evenIfStill)) {
                shardPositions.positions[shard] = advances ? end : held;
                transaction.move(shardPositions.partition, held, shardPositions.positions[shard]);
                if (freshAsOf != null && !freshAsOf.equals(shardPositions.markedFresh[shard])) {
                    shardPositions.markedFresh[shard] = freshAsOf;
                    transaction.markFresh(shardPositions.partition, freshAsOf);
                }
            }
        }
    }

    /** A consumer reads on at the same offsets in a topic that was made again, so this is asked after the reading. */
    private TopicLog.@Nullable Bounds checkTopics(List<ReadPosition> progress, boolean wantBounds) {
        TopicLog.Bounds bounds =
                (wantBounds && !boundsFailed) || clock.instant().isAfter(boundsDue) ? tryBounds() : null;
        Map<String, String> topicIds = new HashMap<>();
        if (bounds == null) {
            topicIds.putAll(log.topicIds());
        } else {
            bounds.extents().forEach((partition, extent) -> topicIds.put(partition.topic(), extent.topicId()));
        }
        for (ReadPosition read : progress) {
            if (!read.shardPositions()
                    .topicId
                    .equals(topicIds.get(read.shardPositions().partition.topic()))) {
                throw new FencedException();
            }
        }
        return bounds;
    }

    // One partition without a leader fails the whole question, and must not stop the others.
    private TopicLog.@Nullable Bounds tryBounds() {
        try {
            TopicLog.Bounds bounds = log.bounds();
            boundsFailed = false;
            return bounds;
        } catch (UnavailableException e) {
            boundsFailed = true;
            return null;
        } finally {
            boundsDue = clock.instant().plus(boundsFailed ? BOUNDS_RETRY : BOUNDS_INTERVAL);
        }
    }
}
