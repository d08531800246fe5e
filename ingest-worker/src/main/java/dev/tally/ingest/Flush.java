package dev.tally.ingest;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.store.Backfill;
import dev.tally.store.Position;
import dev.tally.store.Refusals;
import dev.tally.store.Shards;
import dev.tally.store.Step;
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
final class Flush {
    /** How far a partition had been read when its batch closed. */
    record Progress(Ledger ledger, long next, int epoch, Refusals refusals) {}

    private static final Logger LOG = LoggerFactory.getLogger(Flush.class);
    private static final Duration BOUNDS_INTERVAL = Duration.ofSeconds(1);
    private static final Duration BOUNDS_RETRY = Duration.ofSeconds(15);

    private final Shards shards;
    private final Log log;
    private final DeadLetters deadLetters;
    private final Upkeep upkeep;
    private final Meters meters;
    private final InstantSource clock;
    private final long backfillSums;
    /** Letters whose flush then failed. Without this, a long outage would write them again on every try. */
    private final Set<DeadLetters.Letter> lettered = new HashSet<>();

    private Instant boundsDue = Instant.MIN;
    private boolean boundsFailed;

    Flush(Ingest.Parts parts, Pacing pacing) {
        shards = parts.shards();
        log = parts.log();
        deadLetters = parts.deadLetters();
        upkeep = parts.upkeep();
        meters = parts.meters();
        clock = parts.clock();
        backfillSums = pacing.backfillSums(shards.layout().shards());
    }

    /**
     * Returns the offsets to commit. If it throws, any of the shards may have taken its step.
     *
     * @param toEveryShard also to those that the batch has nothing for, which would otherwise pin the resume point
     */
    Map<Partition, Long> write(MicroBatch batch, List<Progress> progress, boolean toEveryShard) {
        Log.Bounds bounds = checkTopics(progress, toEveryShard);
        writeLetters(batch.letters);
        upkeep.beforeFlush(batch.sums);

        long started = System.nanoTime();
        Step[] steps = new Step[shards.layout().shards()];
        List<Step> wanted = new ArrayList<>();
        for (int shard = 0; shard < steps.length; shard++) {
            if (toEveryShard || batch.sums.size(shard) > 0 || batch.sums.hasVisits(shard)) {
                steps[shard] = new Step(shards, shard);
                steps[shard].count(batch.sums);
                wanted.add(steps[shard]);
            }
        }
        Map<Partition, Long> confirmed = new HashMap<>();
        for (Progress read : progress) {
            move(steps, read, read.ledger().freshAsOf(read.next(), bounds), toEveryShard);
            confirmed.put(read.ledger().partition, read.ledger().confirmed(read.next()));
        }
        Step.Outcome outcome = upkeep.backfilled(batch.sums, backfillSums)
                .map(old -> Backfill.applyAll(shards, wanted, batch.sums, old))
                .orElseGet(() -> Step.applyAll(shards, wanted));
        if (outcome.parked() > 0) {
            LOG.error("{} increments met a value that is no count, and were parked", outcome.parked());
        }
        if (outcome.refused() > 0) {
            throw new Overtaken();
        }
        if (!batch.letters.isEmpty()) {
            lettered.clear();
        }
        upkeep.afterFlush(batch.sums, outcome.sealed());
        meters.flushed(batch, upkeep.floorPeriod(), outcome.parked(), System.nanoTime() - started);
        return confirmed;
    }

    private void writeLetters(List<DeadLetters.Letter> letters) {
        deadLetters.write(
                letters.stream().filter(letter -> !lettered.contains(letter)).toList());
        lettered.addAll(letters);
    }

    // The ledger moves ahead of the reply: after any failure it is thrown away.
    private static void move(@Nullable Step[] steps, Progress read, @Nullable Instant freshAsOf, boolean evenIfStill) {
        Ledger ledger = read.ledger();
        Position end = ledger.positions[0].at(read.next(), read.epoch()).refusing(read.refusals());
        for (int shard = 0; shard < steps.length; shard++) {
            Step step = steps[shard];
            Position held = ledger.positions[shard];
            boolean advances = held.offset() < end.offset();
            if (step != null && (advances || evenIfStill)) {
                ledger.positions[shard] = advances ? end : held;
                step.move(ledger.partition, held, ledger.positions[shard]);
                if (freshAsOf != null && !freshAsOf.equals(ledger.markedFresh[shard])) {
                    ledger.markedFresh[shard] = freshAsOf;
                    step.markFresh(ledger.partition, freshAsOf);
                }
            }
        }
    }

    /** A consumer reads on at the same offsets in a topic that was made again, so this is asked after the reading. */
    private Log.@Nullable Bounds checkTopics(List<Progress> progress, boolean wantBounds) {
        Log.Bounds bounds = (wantBounds && !boundsFailed) || clock.instant().isAfter(boundsDue) ? tryBounds() : null;
        Map<String, String> topicIds = new HashMap<>();
        if (bounds == null) {
            topicIds.putAll(log.topicIds());
        } else {
            bounds.extents().forEach((partition, extent) -> topicIds.put(partition.topic(), extent.topicId()));
        }
        for (Progress read : progress) {
            if (!read.ledger()
                    .topicId
                    .equals(topicIds.get(read.ledger().partition.topic()))) {
                throw new Overtaken();
            }
        }
        return bounds;
    }

    // One partition without a leader fails the whole question, and must not stop the others.
    private Log.@Nullable Bounds tryBounds() {
        try {
            Log.Bounds bounds = log.bounds();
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
