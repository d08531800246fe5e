package dev.tally.ingest.resume;

import dev.tally.event.Partition;
import dev.tally.mapping.Mapping;
import dev.tally.store.shard.AnswerMarks;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.VisitorRuleRecorder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Works out a store's {@link AnswerMarks} from a snapshot. */
final class AnswerMarker {
    private AnswerMarker() {}

    /**
     * @param stopped the partitions just found to be stopped. Those marked earlier stay so for as long as they are.
     * @param ready the partitions that are about to be counted under the mapping with this id
     */
    static void mark(
            Shards shards, StoreSnapshot snapshot, Set<Partition> stopped, Set<Partition> ready, String mappingId) {
        new AnswerMarks(stopped(snapshot, stopped, ready), until(shards, snapshot, ready, mappingId))
                .write(shards, snapshot.states(), snapshot.partitions());
    }

    /** Takes the mark off each partition that can go on, whether or not a worker is running. */
    static void unmarkResolved(Shards shards, StoreSnapshot snapshot) {
        new AnswerMarks(stopped(snapshot, Set.of(), Set.of()), Map.of())
                .write(shards, snapshot.states(), snapshot.partitions());
    }

    private static Set<Partition> stopped(StoreSnapshot snapshot, Set<Partition> found, Set<Partition> ready) {
        Set<Partition> all = new HashSet<>(found);
        snapshot.states().stream()
                .flatMap(state -> state.marks().stopped().stream())
                .distinct()
                .filter(each -> snapshot.has(each) && !ready.contains(each) && !found.contains(each))
                .filter(each -> snapshot.stop(each).isPresent())
                .forEach(all::add);
        return all;
    }

    private static Map<String, Instant> until(
            Shards shards, StoreSnapshot snapshot, Set<Partition> ready, String mappingId) {
        Map<String, Instant> until = new HashMap<>();
        Set<String> ending = new HashSet<>();
        for (ShardState state : snapshot.states()) {
            state.marks().until().forEach((id, time) -> until.merge(id, time, AnswerMarker::later));
            ending.addAll(state.mappings().keySet());
        }
        // A mapping that an earlier release replaced has no time yet.
        ending.removeAll(until.keySet());
        ready.forEach(partition -> snapshot.offsets(partition).mappingInUse().ifPresent(ending::add));
        ending.removeIf(id -> id.equals(mappingId) || !Mapping.hasExtras(snapshot.mappingText(id)));
        if (!ending.isEmpty()) {
            Instant end = new VisitorRuleRecorder(
                            shards.layout(),
                            snapshot.states(),
                            snapshot.bounds().time())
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
