package dev.tally.store.shard;

import dev.tally.event.Partition;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.Coverage;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a shard records only so that answers can say what they may lack. Workers write it when it changes, never in a flush.
 *
 * @param stopped the partitions that wait for an operator
 * @param until by the id of a mapping with splits that was replaced: it has counted no event of a later day
 */
public record AnswerMarks(Set<Partition> stopped, Map<String, Instant> until) {
    public static final AnswerMarks NONE = new AnswerMarks(Set.of(), Map.of());

    public static final String CAUGHT_UP = "caughtUp";
    public static final String STOPPED = "stopped";
    private static final Script SCRIPT = LuaSource.load("shard/mark-answers.lua");
    private static final String UNTIL = "until:";

    static AnswerMarks parse(Map<String, String> meta) {
        Map<String, Instant> until = new HashMap<>();
        meta.forEach((field, value) -> {
            if (field.startsWith(UNTIL)) {
                until.put(field.substring(UNTIL.length()), Instant.ofEpochMilli(Long.parseLong(value)));
            }
        });
        return new AnswerMarks(partitions(meta.getOrDefault(STOPPED, "")), until);
    }

    /** Takes the values of {@link #CAUGHT_UP} and {@link #STOPPED}. */
    public static Coverage addTo(Coverage coverage, List<?> values) {
        return coverage.with(coverage.asOf() == null && values.get(0) == null, partitions(Resp.text(values.get(1))));
    }

    private static Set<Partition> partitions(String text) {
        return text.isEmpty()
                ? Set.of()
                : Stream.of(text.split(" ", -1)).map(Partition::parse).collect(Collectors.toSet());
    }

    /**
     * Writes these marks to each shard whose own differ. Call it before a new partition is registered: that resets the
     * shard's freshness, so the shard must first record that it has caught up before.
     *
     * @param partitions all that the log has
     */
    public void write(Shards shards, List<ShardState> states, Collection<Partition> partitions) {
        shards.run(states.stream()
                .filter(state -> !equals(state.marks()) || hasNewPartition(state, partitions))
                .map(state -> shards.call(state.shard(), SCRIPT, arguments(state)))
                .toList());
    }

    private static boolean hasNewPartition(ShardState state, Collection<Partition> partitions) {
        return !state.freshMillis().isEmpty() && !state.freshMillis().keySet().containsAll(partitions);
    }

    /** Only the differences, since other workers mark their own partitions meanwhile. */
    private List<byte[]> arguments(ShardState state) {
        Set<Partition> recorded = state.marks().stopped();
        List<Partition> resumed =
                recorded.stream().filter(each -> !stopped.contains(each)).toList();
        List<Partition> added =
                stopped.stream().filter(each -> !recorded.contains(each)).toList();
        List<byte[]> arguments = Resp.arguments(resumed.size());
        resumed.forEach(partition -> arguments.add(Resp.utf8(partition)));
        arguments.add(Resp.utf8(added.size()));
        added.forEach(partition -> arguments.addAll(
                Resp.arguments(partition, Objects.toString(state.positions().get(partition), ""))));
        until.forEach((id, time) -> arguments.addAll(Resp.arguments(id, time.toEpochMilli())));
        return arguments;
    }
}
