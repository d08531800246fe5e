package dev.tally.ingest.resume;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.FencedException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.store.format.Coverage.Hole;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.Position;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.generation.GenerationSwitch;
import dev.tally.store.maintenance.ShardRepairs;
import dev.tally.store.migrate.FormatMigration;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.ShardTransaction;
import dev.tally.store.write.VisitorRuleRecorder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one recovery path: reads where the shards stand, checks that against the log, and readies them for counting. */
public final class Resumer {
    /** A partition that is ready comes with the history that every shard now holds for it. */
    public record Result(
            StoreSnapshot snapshot,
            Map<Partition, MappingHistory> ready,
            Map<Partition, StopReason> stopped,
            boolean awaitsPurge) {}

    private static final Logger LOG = LoggerFactory.getLogger(Resumer.class);

    private final Shards shards;
    private final TopicLog log;
    private final MappingDecoders mappings;
    private @Nullable StoreOrigin knownOrigin;

    public Resumer(Shards shards, TopicLog log, MappingDecoders mappings) {
        this.shards = shards;
        this.log = log;
        this.mappings = mappings;
    }

    public Result resume(Set<Partition> partitions) {
        shards.checkEviction();
        StoreSnapshot snapshot = snapshotWithAllShards(shards, log, knownOrigin);
        knownOrigin = snapshot.origin().orElse(knownOrigin);
        // The partitions that are being counted must change over too.
        if (mappings.follow(snapshot, log)) {
            throw new FencedException();
        }
        List<Partition> present = partitions.stream().filter(snapshot::has).toList();
        removeDamagedShards(snapshot, present);
        boolean awaitsPurge = snapshot.recordErasures();

        Map<Partition, MappingHistory> ready = new LinkedHashMap<>();
        Map<Partition, StopReason> stopped = new LinkedHashMap<>();
        for (Partition partition : present) {
            snapshot.stop(partition)
                    .ifPresentOrElse(
                            stop -> stopped.put(partition, stop),
                            () -> ready.put(
                                    partition,
                                    snapshot.offsets(partition)
                                            .historyWith(
                                                    mappings.id(),
                                                    snapshot.bounds().time())));
        }
        AnswerMarker.mark(shards, snapshot, stopped.keySet(), ready.keySet(), mappings.id());
        if (snapshot.damaged().isEmpty()) {
            ready(snapshot, ready);
        }
        // Replayed copies are judged by this snapshot. From now on a rollback undoes the new revision, and is noticed.
        if (ready.keySet().stream()
                        .anyMatch(each -> log.isReplay(each.topic())
                                && snapshot.offsets(each).hasLag())
                && !new StoreSnapshot(shards, log).continues(snapshot)) {
            throw new FencedException();
        }
        return new Result(snapshot, ready, stopped, awaitsPurge);
    }

    /** A snapshot in which every shard is migrated and exists: a lost one is made again, empty, at the store's start. */
    static StoreSnapshot snapshotWithAllShards(Shards shards, TopicLog log, @Nullable StoreOrigin knownOrigin) {
        GenerationSwitch.requireCurrent(shards);
        FormatMigration.run(shards);
        StoreSnapshot snapshot = new StoreSnapshot(shards, log);
        StoreOrigin origin = snapshot.origin().orElse(Objects.requireNonNullElse(knownOrigin, StoreOrigin.UNKNOWN));
        boolean partial = !snapshot.states().stream().allMatch(ShardState::exists) && snapshot.hasCountsBeyondTheLog();
        List<ShardTransaction> creations = new ArrayList<>();
        for (ShardState state : snapshot.states()) {
            if (!state.exists()) {
                ShardTransaction transaction = ShardTransaction.create(shards, state.shard(), origin);
                if (partial) {
                    transaction.recordHole(
                            new Hole(null, snapshot.bounds().time()),
                            "a shard was lost, and the log no longer holds all that it had counted");
                }
                creations.add(transaction);
            }
        }
        if (creations.isEmpty()) {
            return snapshot;
        }
        if (ShardTransaction.applyAll(shards, creations) < creations.size()) {
            LOG.warn("{} of the store's shards are missing from Redis: recounting them from the log", creations.size());
        }
        StoreSnapshot again = new StoreSnapshot(shards, log);
        if (!again.states().stream().allMatch(ShardState::exists)) {
            throw new UnavailableException("Redis lost a shard again while it was being made");
        }
        return again;
    }

    private void removeDamagedShards(StoreSnapshot snapshot, List<Partition> partitions) {
        Set<Integer> toRecount = new TreeSet<>();
        snapshot.damaged().forEach(state -> toRecount.add(state.shard()));
        partitions.forEach(
                partition -> toRecount.addAll(snapshot.offsets(partition).divergedShards()));
        if (!toRecount.isEmpty() && snapshot.canRecount()) {
            List<Integer> removed = ShardRepairs.wipe(
                    shards, toRecount.stream().map(snapshot.states()::get).toList(), partitions);
            if (removed.isEmpty()) {
                throw new FencedException();
            }
            throw new UnavailableException("Damaged shards were removed, to be recounted from the log: " + removed);
        }
    }

    // Nothing is counted under a new history until every shard holds it, which shuts out any worker with another.
    private void ready(StoreSnapshot snapshot, Map<Partition, MappingHistory> histories) {
        List<ShardTransaction> steps = new ArrayList<>();
        for (ShardState state : snapshot.states()) {
            ShardTransaction transaction = new ShardTransaction(shards, state.shard());
            histories.forEach((partition, history) -> amend(transaction, snapshot, state, partition, history));
            for (Partition partition : snapshot.partitions()) {
                if (!state.freshMillis().containsKey(partition)) {
                    transaction.awaitPartition(partition);
                }
            }
            state.freshMillis().keySet().stream()
                    .filter(each -> !snapshot.has(each))
                    .forEach(transaction::retire);
            steps.add(transaction);
        }
        if (!histories.isEmpty()) {
            VisitorRuleRecorder ruleRecorder = new VisitorRuleRecorder(
                    shards.layout(), snapshot.states(), snapshot.bounds().time());
            List<String> former = histories.keySet().stream()
                    .flatMap(partition -> snapshot.offsets(partition).mappingInUse().stream())
                    .distinct()
                    .map(snapshot::mappingText)
                    .toList();
            ruleRecorder.record(ruleRecorder.to(mappings.text(), former), steps);
        }
        steps.removeIf(ShardTransaction::isEmpty);
        if (ShardTransaction.applyAll(shards, steps) > 0) {
            throw new FencedException();
        }
    }

    private void amend(
            ShardTransaction transaction,
            StoreSnapshot snapshot,
            ShardState state,
            Partition partition,
            MappingHistory history) {
        PartitionOffsets offsets = snapshot.offsets(partition);
        Position stands = offsets.positions().get(state.shard());
        if (offsets.divergedShards().contains(state.shard())) {
            transaction.recordHole(
                    new Hole(null, snapshot.bounds().time()),
                    "shards judged some records of " + partition + " differently, and the log is too short to recount");
        } else if (stands.history().equals(history)) {
            return;
        }
        transaction.move(
                partition,
                state.positions().get(partition),
                stands.withHistory(history).withRefusals(offsets.furthest().refusals()));
        for (MappingHistory.Span span : history.spans()) {
            String id = span.mappingId();
            String held = state.mappings().get(id);
            if (held != null) {
                transaction.expectMapping(id, held);
            } else {
                transaction.recordMapping(id, id.equals(mappings.id()) ? mappings.text() : snapshot.mappingText(id));
            }
        }
    }
}
