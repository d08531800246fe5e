package dev.tally.query.counts;

import dev.tally.event.Series;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import dev.tally.support.MemoryBudget;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The counts of listed entities, in the order asked, and perhaps their sum. */
public record Answer(List<EntityCounts> entities, @Nullable EntityCounts sum, Coverage coverage) {
    /** The most counters listed for one entity or sum and for each group of splits, besides those of events asked for by name. */
    public static final int MAX_COUNTERS = 100;

    private static final String SUM = "";
    private static final int ENTITY_BYTES = 160;
    private static final int COUNTER_BYTES = 232;

    /** What is kept of each entity. */
    public enum Detail {
        SERIES,
        TOTALS,
        NONE
    }

    /** How many counters are kept of each entity, and of a sum. */
    public record CounterLimits(int each, int sum) {
        public static final CounterLimits NONE = new CounterLimits(Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    /** The events that any entity, or the sum, has counts of. */
    public Set<String> countedEvents() {
        return Stream.concat(entities.stream(), Stream.ofNullable(sum))
                .flatMap(entity -> entity.counters().stream())
                .filter(counter -> !counter.current().total().equals(0L))
                .map(counter -> counter.series().event())
                .collect(Collectors.toSet());
    }

    /** Takes distinct ids. */
    public static Answer about(
            CounterSource source, Query query, List<String> ids, Detail detail, boolean summed, CounterLimits limits) {
        EntityCounterSet sum = new EntityCounterSet();
        Consumer<EntityCounts> addToSum = entity -> entity.counters().forEach(sum::add);
        return collect(
                query,
                ids,
                detail,
                limits,
                next -> query.read(source, ids, summed ? addToSum.andThen(next) : next),
                summed ? sum::drain : null);
    }

    /** Keeps what is wanted of each entity that the reading gives. The sum, if any, is asked for its parts after that. */
    public static Answer collect(
            Query query,
            List<String> ids,
            Detail detail,
            CounterLimits limits,
            Function<Consumer<EntityCounts>, Coverage> reading,
            @Nullable Consumer<Consumer<Collection<SeriesCounts>>> sum) {
        Map<String, EntityCounts> found = new HashMap<>();
        Coverage coverage = reading.apply(entity -> {
            for (SeriesCounts counter : entity.counters()) {
                if (detail != Detail.SERIES) {
                    counter.current().dropPeriods();
                    counter.previous().dropPeriods();
                }
            }
            if (detail != Detail.NONE) {
                keep(found, entity, query, limits.each());
            }
        });
        List<EntityCounts> entities = detail == Detail.NONE
                ? List.of()
                : ids.stream().map(id -> Objects.requireNonNull(found.get(id))).toList();
        if (sum != null) {
            sum.accept(part -> keep(found, EntityCounts.of(SUM, part), query, limits.sum()));
        }
        EntityCounts total = found.get(SUM);
        String kind = kind(query, total != null ? List.of(total) : entities);
        return new Answer(
                entities.stream()
                        .map(entity -> entity.with(alwaysListed(query), kind))
                        .toList(),
                total != null ? total.with(alwaysListed(query), kind) : null,
                coverage);
    }

    public static Answer aboutAll(CounterSource source, Query query, CounterLimits limits) {
        Map<String, EntityCounts> found = new HashMap<>();
        Coverage coverage = query.readTotals(source, part -> keep(found, part, query, limits.sum()));
        EntityCounts total = Objects.requireNonNull(found.get(SUM));
        return new Answer(List.of(), total.with(alwaysListed(query), kind(query, List.of(total))), coverage);
    }

    private static void keep(Map<String, EntityCounts> found, EntityCounts part, Query query, int counters) {
        EntityCounts before = found.get(part.entity());
        EntityCounts after = found.merge(
                part.entity(),
                limited(part, query, counters),
                (kept, more) -> limited(kept.and(more), query, counters));
        MemoryBudget.charge(heapBytes(after, query) - (before == null ? 0 : heapBytes(before, query)));
    }

    /** An estimate, with the counters of zeros that are yet to be added for named events. */
    private static long heapBytes(EntityCounts entity, Query query) {
        int counters = Math.max(entity.counters().size(), alwaysListed(query).size());
        long bytes = ENTITY_BYTES + (long) counters * COUNTER_BYTES;
        for (SeriesCounts counter : entity.counters()) {
            bytes += counter.current().pageBytes() + counter.previous().pageBytes();
        }
        return bytes;
    }

    private static EntityCounts limited(EntityCounts entity, Query query, int counters) {
        return query.events().isEmpty() ? entity.largest(counters) : entity;
    }

    /** An event without counts falls in no group. */
    private static List<String> alwaysListed(Query query) {
        return query.splits().by().isEmpty() ? query.events() : List.of();
    }

    /** The kind under which a named event without counts is listed. */
    private static String kind(Query query, List<EntityCounts> found) {
        if (query.kind() != null) {
            return query.kind();
        }
        return found.stream()
                .filter(entity -> !entity.counters().isEmpty())
                .map(entity -> entity.counters().get(0).series().kind())
                .findFirst()
                .orElse(Series.DEFAULT_KIND);
    }
}
