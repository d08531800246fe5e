package dev.tally.ingest;

import dev.tally.event.Partition;
import dev.tally.mapping.Mapping;
import dev.tally.store.AnswerMarks;
import dev.tally.store.ShardState;
import dev.tally.store.Shards;
import dev.tally.store.Switching;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Works out a store's {@link AnswerMarks} from a survey. */
final class AnswerMarker {
    private AnswerMarker() {}

    /**
     * @param stopped the partitions just found to be stopped. Those marked earlier stay so for as long as they are.
     * @param ready the partitions that are about to be counted under the mapping with this id
     */
    static void mark(Shards shards, Survey survey, Set<Partition> stopped, Set<Partition> ready, String mappingId) {
        new AnswerMarks(stopped(survey, stopped, ready), until(shards, survey, ready, mappingId))
                .write(shards, survey.states(), survey.partitions());
    }

    /** Takes the mark off each partition that can go on, whether or not a worker is running. */
    static void unmarkResolved(Shards shards, Survey survey) {
        new AnswerMarks(stopped(survey, Set.of(), Set.of()), Map.of())
                .write(shards, survey.states(), survey.partitions());
    }

    private static Set<Partition> stopped(Survey survey, Set<Partition> found, Set<Partition> ready) {
        Set<Partition> all = new HashSet<>(found);
        survey.states().stream()
                .flatMap(state -> state.marks().stopped().stream())
                .distinct()
                .filter(each -> survey.has(each) && !ready.contains(each) && !found.contains(each))
                .filter(each -> survey.stop(each).isPresent())
                .forEach(all::add);
        return all;
    }

    private static Map<String, Instant> until(Shards shards, Survey survey, Set<Partition> ready, String mappingId) {
        Map<String, Instant> until = new HashMap<>();
        Set<String> ending = new HashSet<>();
        for (ShardState state : survey.states()) {
            state.marks().until().forEach((id, time) -> until.merge(id, time, AnswerMarker::later));
            ending.addAll(state.mappings().keySet());
        }
        // A mapping that an earlier release replaced has no time yet.
        ending.removeAll(until.keySet());
        ready.forEach(partition -> survey.standing(partition).mappingInUse().ifPresent(ending::add));
        ending.removeIf(id -> id.equals(mappingId) || !Mapping.hasExtras(survey.mappingText(id)));
        if (!ending.isEmpty()) {
            Instant end = new Switching(
                            shards.layout(), survey.states(), survey.bounds().time())
                    .endOfCounting()
                    .truncatedTo(ChronoUnit.MILLIS);
            ending.forEach(id -> until.merge(id, end, AnswerMarker::later));
        }
        return until;
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }
}
