package dev.tally.store.read;

import dev.tally.event.Series;
import dev.tally.redis.Resp;
import dev.tally.store.read.StoreReader.Part;
import dev.tally.store.shard.Shards;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The kinds and events in the lists of names that a store's hashes carry. Reading them takes no counts.
 *
 * @param series without splits
 * @param exhaustive false if a list may be full, so that the store can have further events
 */
public record NamedEvents(Set<Series> series, boolean exhaustive) {
    private static final int MAX_SERIES = 1_000;
    /** A live hash names this many series, and a sealed one more. */
    private static final int SHORTEST_FULL_LIST = 64;
    /** Bounds the replies that are held at once. */
    private static final int SHARDS_A_ROUND = 32;

    static NamedEvents read(StoreReader reader, Shards shards) {
        List<Part> parts = StoreReader.inEveryShard(shards, List.of());
        Set<Series> series = new HashSet<>();
        boolean exhaustive = true;
        for (int first = 0; first < parts.size(); first += SHARDS_A_ROUND) {
            List<Part> round = parts.subList(first, Math.min(parts.size(), first + SHARDS_A_ROUND));
            for (List<String> list : reader.readAllHistory(shards, round).stream()
                    .flatMap(NamedEvents::listsIn)
                    .distinct()
                    .toList()) {
                if (series.size() >= MAX_SERIES) {
                    return new NamedEvents(series, false);
                }
                exhaustive &= list.size() < SHORTEST_FULL_LIST;
                list.forEach(text -> series.add(Series.parse(text).groupedBy(List.of())));
            }
        }
        return new NamedEvents(series, exhaustive);
    }

    /** Those of the sealed months and the live periods, in a reply of {@code read-entities.lua}. */
    private static Stream<List<String>> listsIn(List<?> reply) {
        return Stream.concat(
                Resp.list(reply.get(1)).stream()
                        .map(month -> Resp.text(Resp.list(month).get(0)).lines().toList()),
                Resp.list(reply.get(2)).stream()
                        .map(live -> Resp.list(Resp.list(live).get(1)).stream()
                                .map(Resp::text)
                                .toList()));
    }
}
