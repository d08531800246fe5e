package dev.tally.store.format;

import dev.tally.event.Partition;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where a store began, and so where the recount of a lost shard begins. A partition that is not named begins at 0.
 *
 * @param missedUntil set if the log had records before these, up to about this time
 * @param superseded the ids of the mappings that a recount has replaced, and that no worker may count by again
 */
public record StoreOrigin(
        Map<Partition, Entry> starts, @Nullable Instant missedUntil, Set<String> superseded) {
    private static final String SUPERSEDED = "superseded";

    public StoreOrigin(Map<Partition, Entry> starts, @Nullable Instant missedUntil) {
        this(starts, missedUntil, Set.of());
    }

    public record Entry(String topicId, long offset) {}

    public static final StoreOrigin UNKNOWN = new StoreOrigin(Map.of(), null);

    public static StoreOrigin parse(String text) {
        String[] lines = text.split("\n", -1);
        Map<Partition, Entry> starts = new HashMap<>();
        Set<String> superseded = new HashSet<>();
        for (int i = 1; i < lines.length; i++) {
            String[] words = lines[i].split(" ", -1);
            if (words[0].equals(SUPERSEDED)) {
                superseded.addAll(List.of(words).subList(1, words.length));
            } else {
                starts.put(Partition.parse(words[0]), new Entry(words[1], Long.parseLong(words[2])));
            }
        }
        return new StoreOrigin(starts, Holes.parseTime(lines[0]), superseded);
    }

    public String text() {
        return Holes.timeText(missedUntil)
                + starts.entrySet().stream()
                        .map(start ->
                                "\n" + start.getKey() + " " + start.getValue().topicId() + " "
                                        + start.getValue().offset())
                        .sorted()
                        .collect(Collectors.joining())
                + (superseded.isEmpty() ? "" : "\n" + SUPERSEDED + " " + String.join(" ", new TreeSet<>(superseded)));
    }

    public boolean supersedes(String mappingText) {
        return superseded.contains(MappingHistory.idOf(mappingText));
    }
}
