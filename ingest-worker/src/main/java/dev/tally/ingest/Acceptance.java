package dev.tally.ingest;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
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

    public static Set<Stop> acceptAll(Shards shards, Log log) {
        return acceptAll(shards, log, new ResumePoint.Unstated());
    }

    /** Returns what was accepted. */
    public static Set<Stop> acceptAll(Shards shards, Log log, ResumePoint stated) {
        Survey survey = Resumer.surveyWhole(shards, log, null);
        Set<Stop> accepted = new LinkedHashSet<>();
        Map<Partition, ResumePoint> points = new HashMap<>();
        for (Partition partition : survey.partitions()) {
            survey.stop(partition).ifPresent(accepted::add);
            points.put(partition, resumePoint(survey.standing(partition), log, stated));
        }
        if (!accepted.isEmpty()) {
            survey.damaged().forEach(state -> Repairs.forgoMissingKeys(shards, state.contents()));
        }
        points.forEach((partition, point) -> {
            if (Step.applyAll(shards, rejoin(shards, log, survey, partition, point))
                            .refused()
                    > 0) {
                throw new UnavailableException("The store changed meanwhile: run the command again");
            }
        });
        if (points.containsValue(new ResumePoint.SameOffsets())) {
            // A mirror may begin after the store's offsets, or end before them.
            accepted.addAll(acceptAll(shards, log));
        }
        AnswerMarker.unmarkResolved(shards, new Survey(shards, log));
        return accepted;
    }

    private static ResumePoint resumePoint(Standing standing, Log log, ResumePoint stated) {
        if (standing.breaks(log).stream().noneMatch(broken -> broken.stop().kind() == Stop.Kind.RECREATED)) {
            return new ResumePoint.FirstRecord();
        }
        boolean mayRepeat = standing.mayRepeatCounted(log);
        if (mayRepeat && stated instanceof ResumePoint.Unstated) {
            throw new TallyException("The new topic of " + standing.partition()
                    + " may hold records that are counted already, as a mirror does, so nothing was accepted."
                    + " Add --resume-from same-offsets for a mirror that keeps offsets, --resume-from TIME for another,"
                    + " or --resume-from start if all its records are new");
        }
        // Where the replay topic was not mirrored, a worker has made it anew.
        return !mayRepeat && log.isReplay(standing.partition().topic()) ? new ResumePoint.FirstRecord() : stated;
    }

    private static List<Step> rejoin(Shards shards, Log log, Survey survey, Partition partition, ResumePoint point) {
        Standing standing = survey.standing(partition);
        Log.Extent extent = standing.extent();
        long newStart = point instanceof ResumePoint.AtTime at
                ? log.offsetAt(partition, at.time()).orElse(extent.end())
                : extent.start();
        Map<Long, Instant> times = new HashMap<>();
        List<Step> steps = new ArrayList<>();
        for (Standing.Break broken : standing.breaks(log)) {
            ShardState state = survey.states().get(broken.shard());
            Step step = new Step(shards, broken.shard());
            steps.add(step);
            Position stored = state.positions().get(partition);
            Position held = standing.positions().get(broken.shard());
            Position rejoined = held.at(broken.rejoinAt(), Position.NO_EPOCH)
                    .refusing(standing.furthest().refusals());
            if (broken.stop().kind() == Stop.Kind.RECREATED) {
                if (point instanceof ResumePoint.SameOffsets) {
                    History continued = held.history().continuedIn(extent.topicId());
                    step.move(
                            partition,
                            stored,
                            held.at(held.offset(), Position.NO_EPOCH).under(continued));
                    continue;
                }
                step.keepFormer(partition, held);
                rejoined = new Position(newStart, Position.NO_EPOCH, History.of(extent.topicId()));
            }
            step.move(partition, stored, rejoined);
            Instant to = times.computeIfAbsent(rejoined.offset(), offset -> log.timeAt(partition, offset));
            Instant from = state.freshAsOf(partition);
            // The lost records came after the shard was last fresh, so an older timestamp after them bounds nothing.
            step.recordHole(
                    from != null && from.isAfter(to) ? new Hole(null, Instant.now()) : new Hole(from, to),
                    broken.stop().message());
        }
        return steps;
    }
}
