package dev.tally.store.format;

import dev.tally.event.Partition;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a store began, and so where the recount of a lost shard begins. A partition that is not named begins at 0.
 *
 * @param missedUntil set if the log had records before these, up to about this time
 * @param superseded the ids of the mappings that a recount has replaced, and that no worker may count by again
 * @param staleVisitors the dates of the sketches that a recount could not make anew: 20270104, or 20270100 for a month
 */
public record StoreOrigin(
        Map<Partition, Entry> starts,
        @Nullable Instant missedUntil,
        Set<String> superseded,
        Set<Integer> staleVisitors) {
    private static final String STALE_VISITORS = "staleVisitors";
    private static final String SUPERSEDED = "superseded";

    public StoreOrigin(Map<Partition, Entry> starts, @Nullable Instant missedUntil) {
        this(starts, missedUntil, Set.of(), Set.of());
    }

    public record Entry(String topicId, long offset) {}

    public static final StoreOrigin UNKNOWN = new StoreOrigin(Map.of(), null);

    public static StoreOrigin parse(String text) {
        String[] lines = text.split("\n", -1);
        Map<Partition, Entry> starts = new HashMap<>();
        Set<String> superseded = new HashSet<>();
        Set<Integer> staleVisitors = new HashSet<>();
        for (int i = 1; i < lines.length; i++) {
            String[] words = lines[i].split(" ", -1);
            if (words[0].equals(SUPERSEDED)) {
                superseded.addAll(List.of(words).subList(1, words.length));
            } else if (words[0].equals(STALE_VISITORS)) {
                Stream.of(words).skip(1).map(Integer::valueOf).forEach(staleVisitors::add);
            } else {
                starts.put(Partition.parse(words[0]), new Entry(words[1], Long.parseLong(words[2])));
            }
        }
        return new StoreOrigin(starts, Holes.parseTime(lines[0]), superseded, staleVisitors);
    }

    public String text() {
        return Holes.timeText(missedUntil)
                + starts.entrySet().stream()
                        .map(start ->
                                "\n" + start.getKey() + " " + start.getValue().topicId() + " "
                                        + start.getValue().offset())
                        .sorted()
                        .collect(Collectors.joining())
                + line(SUPERSEDED, superseded)
                + line(STALE_VISITORS, staleVisitors);
    }

    private static String line(String name, Set<?> values) {
        return values.isEmpty()
                ? ""
                : values.stream().map(String::valueOf).sorted().collect(Collectors.joining(" ", "\n" + name + " ", ""));
    }

    public StoreOrigin withStaleVisitors(Set<Integer> dates) {
        return new StoreOrigin(starts, missedUntil, superseded, dates);
    }

    public boolean supersedes(String mappingText) {
        return superseded.contains(MappingHistory.idOf(mappingText));
    }
}
