package dev.tally.ingest.flush;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.FencedException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.store.format.Position;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.FlushOutcome;
import dev.tally.store.write.Lease;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one batch after another: its dead letters first, then one script for each shard. */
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

    private @Nullable Lease lease;
    private List<ShardPositions> leased = List.of();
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
     * Returns the offsets to commit. If it throws, any of the shards may have been written.
     *
     * @param toEveryShard also to those that the batch has nothing for, which would otherwise pin the resume point
     */
    public Map<Partition, Long> write(MicroBatch batch, List<ReadPosition> progress, boolean toEveryShard) {
        TopicLog.Bounds bounds = checkTopics(progress, toEveryShard);
        Lease current =
                leaseOn(progress.stream().map(ReadPosition::shardPositions).toList());
        writeLetters(batch.letters);
        maintenance.beforeFlush(batch.sums);

        long started = System.nanoTime();
        Map<Partition, Long> confirmed = new HashMap<>();
        List<Position> ends = new ArrayList<>();
        List<@Nullable Instant> freshAsOf = new ArrayList<>();
        for (ReadPosition read : progress) {
            ShardPositions positions = read.shardPositions();
            confirmed.put(positions.partition, positions.confirmed(read.next()));
            ends.add(positions.atResume.get(0).at(read.next(), read.epoch()).withRefusals(read.refusals()));
            freshAsOf.add(positions.freshAsOf(read.next(), bounds));
        }
        FlushOutcome outcome = current.flush(
                batch.sums,
                new Lease.Progress(ends, freshAsOf, toEveryShard),
                maintenance.backfilled(batch.sums, backfillSums).orElse(null));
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

    /** A new lease replaces the last whenever a partition has been resumed or has left, as all have after a failure. */
    private Lease leaseOn(List<ShardPositions> wanted) {
        Lease last = lease;
        if (last != null && wanted.equals(leased)) {
            return last;
        }
        Map<Partition, List<Position>> positions = new LinkedHashMap<>();
        String erasures = wanted.get(0).erasures;
        for (ShardPositions each : wanted) {
            if (!each.erasures.equals(erasures)) {
                throw new FencedException();
            }
            positions.put(
                    each.partition,
                    last != null && leased.contains(each) ? last.positions(each.partition) : each.atResume);
        }
        lease = Lease.claim(shards, positions, erasures).orElseThrow(FencedException::new);
        leased = wanted;
        return lease;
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
