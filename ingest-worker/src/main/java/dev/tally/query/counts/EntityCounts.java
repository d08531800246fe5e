package dev.tally.query.counts;

import dev.tally.event.Series;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * An entity's counters, ordered by kind, event and splits.
 *
 * @param entity empty for a sum over entities
 * @param omitted how many lesser counters were left out
 */
public record EntityCounts(String entity, List<SeriesCounts> counters, int omitted) {
    private static final Comparator<SeriesCounts> BY_NAME = Comparator.comparing(
            SeriesCounts::series,
            Comparator.comparing(Series::kind).thenComparing(Series::event).thenComparing(Series::splits));

    public static EntityCounts of(String entity, Collection<SeriesCounts> counters) {
        List<SeriesCounts> sorted = new ArrayList<>(counters);
        sorted.sort(BY_NAME);
        return new EntityCounts(entity, sorted, 0);
    }

    /** Joins two parts of one entity. */
    public EntityCounts and(EntityCounts other) {
        List<SeriesCounts> both = new ArrayList<>(counters);
        both.addAll(other.counters);
        both.sort(BY_NAME);
        return new EntityCounts(entity, both, omitted + other.omitted);
    }

    /** Keeps the largest counters, so that a flood of junk names cannot bury the real ones. */
    EntityCounts largest(int limit) {
        if (counters.size() <= limit) {
            return this;
        }
        List<SeriesCounts> kept = counters.stream()
                .sorted(Comparator.comparingDouble(SeriesCounts::magnitude).reversed())
                .limit(limit)
                .sorted(BY_NAME)
                .toList();
        return new EntityCounts(entity, kept, omitted + counters.size() - limit);
    }

    /** Adds a counter of zeros for each of the events that has none. */
    EntityCounts with(List<String> events, String kind) {
        if (events.isEmpty()) {
            return this;
        }
        List<SeriesCounts> all = new ArrayList<>(counters);
        for (String event : events) {
            if (counters.stream().noneMatch(counter -> counter.series().event().equals(event))) {
                all.add(new SeriesCounts(new Series(kind, event)));
            }
        }
        all.sort(BY_NAME);
        return new EntityCounts(entity, all, omitted);
    }
}
