package dev.tally.query;

import dev.tally.event.Series;
import dev.tally.store.CounterSource;
import dev.tally.store.Coverage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The counts of listed entities, in the order asked, and perhaps their sum. */
public record Answer(List<EntityCounts> entities, @Nullable EntityCounts sum, Coverage coverage) {
    /** The most counters listed for one entity or sum and for each group of splits, besides those of events asked for by name. */
    public static final int MAX_COUNTERS = 100;

    /** What is kept of each entity. */
    public enum Detail {
        SERIES,
        TOTALS,
        NONE
    }

    /** How many counters are kept of each entity, and of a sum. */
    public record Room(int each, int sum) {}

    /** Takes distinct ids. */
    public static Answer about(
            CounterSource source, Query query, List<String> ids, Detail detail, boolean summed, Room room) {
        Map<Series, Counter> sum = new HashMap<>();
        Consumer<EntityCounts> addToSum = entity -> {
            for (Counter counter : entity.counters()) {
                sum.computeIfAbsent(counter.series(), Counter::new).add(counter);
            }
        };
        return gather(
                query,
                ids,
                detail,
                room,
                next -> query.read(source, ids, summed ? addToSum.andThen(next) : next),
                summed ? sum::values : null);
    }

    /** Keeps what is wanted of each entity that the reading gives. The sum, if any, is asked for after that. */
    static Answer gather(
            Query query,
            List<String> ids,
            Detail detail,
            Room room,
            Function<Consumer<EntityCounts>, Coverage> reading,
            @Nullable Supplier<Collection<Counter>> sum) {
        Map<String, EntityCounts> found = new HashMap<>();
        Coverage coverage = reading.apply(entity -> {
            for (Counter counter : entity.counters()) {
                if (detail != Detail.SERIES) {
                    counter.current().dropPeriods();
                    counter.previous().dropPeriods();
                }
            }
            if (detail != Detail.NONE) {
                found.put(entity.entity(), limited(entity, query, room.each()));
            }
        });
        List<EntityCounts> entities = detail == Detail.NONE
                ? List.of()
                : ids.stream().map(id -> Objects.requireNonNull(found.get(id))).toList();
        EntityCounts total = limited(EntityCounts.of("", sum == null ? List.of() : sum.get()), query, room.sum());
        String kind = kind(query, sum != null ? List.of(total) : entities);
        return new Answer(
                entities.stream()
                        .map(entity -> entity.with(alwaysListed(query), kind))
                        .toList(),
                sum != null ? total.with(alwaysListed(query), kind) : null,
                coverage);
    }

    public static Answer aboutAll(CounterSource source, Query query, Room room) {
        List<EntityCounts> found = new ArrayList<>();
        Coverage coverage = query.readTotals(source, found::add);
        EntityCounts total = limited(found.get(0), query, room.sum());
        return new Answer(List.of(), total.with(alwaysListed(query), kind(query, found)), coverage);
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
