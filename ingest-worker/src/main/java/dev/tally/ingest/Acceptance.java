package dev.tally.ingest;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.store.Coverage.Hole;
import dev.tally.store.History;
import dev.tally.store.Position;
import dev.tally.store.Repairs;
import dev.tally.store.ShardState;
import dev.tally.store.Shards;
import dev.tally.store.Step;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An operator's word that what is missing will not come back. Each shard rejoins the log and records its hole. */
public final class Acceptance {
    private Acceptance() {}

    /** Returns what was accepted. */
    public static Set<Stop> acceptAll(Shards shards, Log log) {
        Survey survey = Resumer.surveyWhole(shards, log, null);
        Set<Stop> accepted = new LinkedHashSet<>();
        survey.partitions().forEach(partition -> survey.stop(partition).ifPresent(accepted::add));
        if (!accepted.isEmpty()) {
            survey.damaged().forEach(state -> Repairs.forgoMissingKeys(shards, state.contents()));
        }
        for (Partition partition : survey.partitions()) {
            if (Step.applyAll(shards, rejoin(shards, log, survey, partition)).refused() > 0) {
                throw new UnavailableException("The store changed meanwhile: run the command again");
            }
        }
        return accepted;
    }

    private static List<Step> rejoin(Shards shards, Log log, Survey survey, Partition partition) {
        Standing standing = survey.standing(partition);
        Map<Long, Instant> times = new HashMap<>();
        List<Step> steps = new ArrayList<>();
        for (Standing.Break broken : standing.breaks(log)) {
            ShardState state = survey.states().get(broken.shard());
            Step step = new Step(shards, broken.shard());
            Position held = standing.positions().get(broken.shard());
            Position rejoined = held.at(broken.rejoinAt(), Position.NO_EPOCH)
                    .refusing(standing.furthest().refusals());
            if (broken.stop().kind() == Stop.Kind.RECREATED) {
                step.keepFormer(partition, held);
                rejoined = new Position(
                        broken.rejoinAt(),
                        Position.NO_EPOCH,
                        History.of(standing.extent().topicId()));
            }
            step.move(partition, state.positions().get(partition), rejoined);
            Instant to = times.computeIfAbsent(broken.rejoinAt(), offset -> log.timeAt(partition, offset));
            Instant from = state.freshAsOf(partition);
            // The lost records came after the shard was last fresh, so an older timestamp after them bounds nothing.
            step.recordHole(
                    from != null && from.isAfter(to) ? new Hole(null, Instant.now()) : new Hole(from, to),
                    broken.stop().message());
            steps.add(step);
        }
        return steps;
    }
}
