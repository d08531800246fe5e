package dev.tally.ingest.resume;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.store.format.Coverage.Hole;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.Position;
import dev.tally.store.maintenance.ShardRepairs;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.ShardTransaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An operator's word that what is missing will not come back. Each shard rejoins the log and records its hole. */
public final class LossAcceptance {
    private LossAcceptance() {}

    public static Set<StopReason> acceptAll(Shards shards, TopicLog log) {
        return acceptAll(shards, log, new ResumePoint.Unstated());
    }

    /** Returns what was accepted. */
    public static Set<StopReason> acceptAll(Shards shards, TopicLog log, ResumePoint stated) {
        StoreSnapshot snapshot = Resumer.snapshotWithAllShards(shards, log, null);
        Set<StopReason> accepted = new LinkedHashSet<>();
        Map<Partition, ResumePoint> points = new HashMap<>();
        for (Partition partition : snapshot.partitions()) {
            snapshot.stop(partition).ifPresent(accepted::add);
            points.put(partition, resumePoint(snapshot.offsets(partition), log, stated));
        }
        if (!accepted.isEmpty()) {
            snapshot.damaged().forEach(state -> ShardRepairs.acceptLostKeys(shards, state.inventory()));
        }
        points.forEach((partition, point) -> {
            if (ShardTransaction.applyAll(shards, rejoin(shards, log, snapshot, partition, point)) > 0) {
                throw new UnavailableException("The store changed meanwhile: run the command again");
            }
        });
        if (points.containsValue(new ResumePoint.SameOffsets())) {
            // A mirror may begin after the store's offsets, or end before them.
            accepted.addAll(acceptAll(shards, log));
        }
        AnswerMarker.unmarkResolved(shards, new StoreSnapshot(shards, log));
        return accepted;
    }

    private static ResumePoint resumePoint(PartitionOffsets offsets, TopicLog log, ResumePoint stated) {
        if (offsets.discontinuities(log).stream()
                .noneMatch(broken -> broken.stop().kind() == StopReason.Kind.RECREATED)) {
            return new ResumePoint.FirstRecord();
        }
        boolean mayRepeat = offsets.mayRepeatCounted(log);
        if (mayRepeat && stated instanceof ResumePoint.Unstated) {
            throw new TallyException("The new topic of " + offsets.partition()
                    + " may hold records that are counted already, as a mirror does, so nothing was accepted."
                    + " Add --resume-from same-offsets for a mirror that keeps offsets, --resume-from TIME for another,"
                    + " or --resume-from start if all its records are new");
        }
        // Where the replay topic was not mirrored, a worker has made it anew.
        return !mayRepeat && log.isReplay(offsets.partition().topic()) ? new ResumePoint.FirstRecord() : stated;
    }

    private static List<ShardTransaction> rejoin(
            Shards shards, TopicLog log, StoreSnapshot snapshot, Partition partition, ResumePoint point) {
        PartitionOffsets offsets = snapshot.offsets(partition);
        TopicLog.OffsetRange extent = offsets.extent();
        long newStart = point instanceof ResumePoint.AtTime at
                ? log.offsetAt(partition, at.time()).orElse(extent.end())
                : extent.start();
        Map<Long, Instant> times = new HashMap<>();
        List<ShardTransaction> steps = new ArrayList<>();
        for (PartitionOffsets.Discontinuity broken : offsets.discontinuities(log)) {
            ShardState state = snapshot.states().get(broken.shard());
            ShardTransaction transaction = new ShardTransaction(shards, broken.shard());
            steps.add(transaction);
            Position stored = state.positions().get(partition);
            Position held = offsets.positions().get(broken.shard());
            Position rejoined = held.at(broken.rejoinAt(), Position.NO_EPOCH)
                    .withRefusals(offsets.furthest().refusals());
            if (broken.stop().kind() == StopReason.Kind.RECREATED) {
                if (point instanceof ResumePoint.SameOffsets) {
                    MappingHistory continued = held.history().continuedIn(extent.topicId());
                    transaction.move(
                            partition,
                            stored,
                            held.at(held.offset(), Position.NO_EPOCH).withHistory(continued));
                    continue;
                }
                transaction.keepFormer(partition, held);
                rejoined = new Position(newStart, Position.NO_EPOCH, MappingHistory.of(extent.topicId()));
            }
            transaction.move(partition, stored, rejoined);
            Instant to = times.computeIfAbsent(rejoined.offset(), offset -> log.timeAt(partition, offset));
            Instant from = state.freshAsOf(partition);
            // The lost records came after the shard was last fresh, so an older timestamp after them bounds nothing.
            transaction.recordHole(
                    from != null && from.isAfter(to) ? new Hole(null, Instant.now()) : new Hole(from, to),
                    broken.stop().message());
        }
        return steps;
    }
}
