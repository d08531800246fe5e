package dev.tally.store.read;

import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.store.format.HashFields;
import dev.tally.store.read.CounterReader.Scope;
import dev.tally.store.read.CounterSource.Selection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The kinds and events in the lists of names that a store's hashes carry. Reading them takes no counts.
 *
 * @param series without splits
 * @param exhaustive false if a list may be full, so that the store can have further events
 */
public record NamedEvents(Set<Series> series, boolean exhaustive) {
    private static final int MAX_SERIES = 1_000;

    /** Bounds the replies that are held at once. */
    private static final int SHARDS_PER_ROUND = 32;

    public static NamedEvents read(StoreHandle store) {
        Selection all = new Selection(null, List.of(), Periods.FIRST_DATE, Periods.LAST_DATE);
        CounterReader reader = new CounterReader(store, store.shards(), all, Scope.COUNTS);
        List<ShardEntities> shards = ShardEntities.inEveryShard(store.shards(), List.of());
        Set<Series> series = new HashSet<>();
        boolean exhaustive = true;
        for (int first = 0; first < shards.size(); first += SHARDS_PER_ROUND) {
            Set<String> lists = new LinkedHashSet<>();
            var unused = reader.fetch(
                    shards.subList(first, Math.min(shards.size(), first + SHARDS_PER_ROUND)),
                    counts -> counts.hashes()
                            .forEach(hash -> lists.add(hash.names().text())));
            for (String list : lists) {
                if (series.size() >= MAX_SERIES) {
                    return new NamedEvents(series, false);
                }
                exhaustive &= list.lines().count() < HashFields.MAX_LIVE_NAMES;
                list.lines().forEach(text -> series.add(Series.parse(text).groupedBy(List.of())));
            }
        }
        return new NamedEvents(series, exhaustive);
    }
}
