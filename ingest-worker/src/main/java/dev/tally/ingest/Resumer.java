package dev.tally.ingest;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.store.Coverage.Hole;
import dev.tally.store.History;
import dev.tally.store.Origin;
import dev.tally.store.Position;
import dev.tally.store.Repairs;
import dev.tally.store.ShardState;
import dev.tally.store.Shards;
import dev.tally.store.Step;
import dev.tally.store.Switching;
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
final class Resumer {
    /** A partition that is ready comes with the history that every shard now holds for it. */
    record Result(Survey survey, Map<Partition, History> ready, Map<Partition, Stop> stopped) {}

    private static final Logger LOG = LoggerFactory.getLogger(Resumer.class);

    private final Shards shards;
    private final Log log;
    private final Mappings mappings;
    private @Nullable Origin knownOrigin;

    Resumer(Shards shards, Log log, Mappings mappings) {
        this.shards = shards;
        this.log = log;
        this.mappings = mappings;
    }

    Result resume(Set<Partition> partitions) {
        shards.checkEviction();
        Survey survey = surveyWhole(shards, log, knownOrigin);
        knownOrigin = survey.origin().orElse(knownOrigin);
        // The partitions that are being counted must change over too.
        if (mappings.follow(survey, log)) {
            throw new Overtaken();
        }
        List<Partition> present = partitions.stream().filter(survey::has).toList();
        recountUnsound(survey, present);

        Map<Partition, History> ready = new LinkedHashMap<>();
        Map<Partition, Stop> stopped = new LinkedHashMap<>();
        for (Partition partition : present) {
            survey.stop(partition)
                    .ifPresentOrElse(
                            stop -> stopped.put(partition, stop),
                            () -> ready.put(
                                    partition,
                                    survey.standing(partition)
                                            .historyWith(
                                                    mappings.id(),
                                                    survey.bounds().time())));
        }
        AnswerMarker.mark(shards, survey, stopped.keySet(), ready.keySet(), mappings.id());
        if (survey.damaged().isEmpty()) {
            ready(survey, ready);
        }
        // Replayed copies are judged by this survey. From now on a rollback undoes the new revision, and is noticed.
        if (ready.keySet().stream()
                        .anyMatch(each -> log.isReplay(each.topic())
                                && survey.standing(each).hasLag())
                && !new Survey(shards, log).continues(survey)) {
            throw new Overtaken();
        }
        return new Result(survey, ready, stopped);
    }

    /** A survey in which every shard exists: a lost one is made again, empty, at the store's start. */
    static Survey surveyWhole(Shards shards, Log log, @Nullable Origin knownOrigin) {
        Survey survey = new Survey(shards, log);
        Origin origin = survey.origin().orElse(Objects.requireNonNullElse(knownOrigin, Origin.UNKNOWN));
        boolean partial = !survey.states().stream().allMatch(ShardState::exists) && survey.hasCountsBeyondTheLog();
        List<Step> creations = new ArrayList<>();
        for (ShardState state : survey.states()) {
            if (!state.exists()) {
                Step step = Step.create(shards, state.shard(), origin);
                if (partial) {
                    step.recordHole(
                            new Hole(null, survey.bounds().time()),
                            "a shard was lost, and the log no longer holds all that it had counted");
                }
                creations.add(step);
            }
        }
        if (creations.isEmpty()) {
            return survey;
        }
        if (Step.applyAll(shards, creations).refused() < creations.size()) {
            LOG.warn("{} of the store's shards are missing from Redis: recounting them from the log", creations.size());
        }
        Survey again = new Survey(shards, log);
        if (!again.states().stream().allMatch(ShardState::exists)) {
            throw new UnavailableException("Redis lost a shard again while it was being made");
        }
        return again;
    }

    private void recountUnsound(Survey survey, List<Partition> partitions) {
        Set<Integer> unsound = new TreeSet<>();
        survey.damaged().forEach(state -> unsound.add(state.shard()));
        partitions.forEach(
                partition -> unsound.addAll(survey.standing(partition).shardsAtOdds()));
        if (!unsound.isEmpty() && survey.canRecount()) {
            List<Integer> removed = Repairs.wipe(
                    shards, unsound.stream().map(survey.states()::get).toList(), partitions);
            if (removed.isEmpty()) {
                throw new Overtaken();
            }
            throw new UnavailableException("Damaged shards were removed, to be recounted from the log: " + removed);
        }
    }

    // Nothing is counted under a new history until every shard holds it, which shuts out any worker with another.
    private void ready(Survey survey, Map<Partition, History> histories) {
        List<Step> steps = new ArrayList<>();
        for (ShardState state : survey.states()) {
            Step step = new Step(shards, state.shard());
            histories.forEach((partition, history) -> amend(step, survey, state, partition, history));
            for (Partition partition : survey.partitions()) {
                if (!state.freshMillis().containsKey(partition)) {
                    step.await(partition);
                }
            }
            state.freshMillis().keySet().stream()
                    .filter(each -> !survey.has(each))
                    .forEach(step::retire);
            steps.add(step);
        }
        if (!histories.isEmpty()) {
            Switching switching = new Switching(
                    shards.layout(), survey.states(), survey.bounds().time());
            List<String> former = histories.keySet().stream()
                    .flatMap(partition -> survey.standing(partition).mappingInUse().stream())
                    .distinct()
                    .map(survey::mappingText)
                    .toList();
            switching.record(switching.to(mappings.text(), former), steps, log::hasCommits);
        }
        steps.removeIf(Step::isEmpty);
        if (Step.applyAll(shards, steps).refused() > 0) {
            throw new Overtaken();
        }
    }

    private void amend(Step step, Survey survey, ShardState state, Partition partition, History history) {
        Standing standing = survey.standing(partition);
        Position stands = standing.positions().get(state.shard());
        if (standing.shardsAtOdds().contains(state.shard())) {
            step.recordHole(
                    new Hole(null, survey.bounds().time()),
                    "shards judged some records of " + partition + " differently, and the log is too short to recount");
        } else if (stands.history().equals(history)) {
            return;
        }
        step.move(
                partition,
                state.positions().get(partition),
                stands.under(history).refusing(standing.furthest().refusals()));
        for (History.Span span : history.spans()) {
            String id = span.mappingId();
            String held = state.mappings().get(id);
            if (held != null) {
                step.expectMapping(id, held);
            } else {
                step.recordMapping(id, id.equals(mappings.id()) ? mappings.text() : survey.mappingText(id));
            }
        }
    }
}
