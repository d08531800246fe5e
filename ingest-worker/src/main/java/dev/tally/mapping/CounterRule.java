package dev.tally.mapping;

import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One kind of increment that a record gives. In each list of sources, the first that has a value is used.
 *
 * @param timeZone for times without an offset; null for the store's
 * @param scale the power of ten by which a decimal count is multiplied; null if counts must be whole
 * @param conditions expressions that must all be true, the topic's first
 * @param allowedEvents empty if any name is allowed
 * @param splits sorted by field
 * @param breakdowns sorted by field
 * @param uniques null if distinct visitors are not counted
 * @param optional whether a fault of this counter leaves the record to the others
 */
public record CounterRule(
        String kind,
        List<ValueSource> entity,
        List<ValueSource> event,
        List<ValueSource> time,
        TimeFormat timeFormat,
        @Nullable ZoneId timeZone,
        List<ValueSource> count,
        @Nullable Integer scale,
        List<ValueSource> visitor,
        List<Filter> where,
        List<ValueSource> conditions,
        List<String> allowedEvents,
        List<Split> splits,
        List<Breakdown> breakdowns,
        @Nullable Uniques uniques,
        boolean optional) {
    /** The key of a condition. */
    public static final String IF = "if";

    /** The sources that make up an increment. */
    public Stream<ValueSource> incrementSources() {
        return Stream.of(entity, event, time, count, visitor).flatMap(List::stream);
    }

    /** The sources that decide whether and what the rule counts. */
    Stream<ValueSource> countingSources() {
        return Stream.concat(
                Stream.of(entity, event, time, count, conditions).flatMap(List::stream),
                where.stream().map(Filter::source));
    }

    /** The sources that only splits, breakdowns and visitors read. A record counts without their values. */
    public Stream<ValueSource> splitAndVisitorSources() {
        return Stream.concat(
                Stream.concat(
                        splits.stream().flatMap(split -> split.sources().stream()),
                        breakdowns.stream().flatMap(breakdown -> breakdown.sources().stream())),
                uniques == null ? Stream.empty() : visitor.stream());
    }

    CounterRule withoutSplitsAndUniques() {
        return new CounterRule(
                kind,
                entity,
                event,
                time,
                timeFormat,
                timeZone,
                count,
                scale,
                visitor,
                where,
                conditions,
                allowedEvents,
                List.of(),
                List.of(),
                null,
                false);
    }

    Stream<ExpressionUse> expressions() {
        return Stream.of(
                        ExpressionUse.among(conditions, IF),
                        ExpressionUse.among(entity, "entity"),
                        ExpressionUse.among(event, "event"),
                        ExpressionUse.among(time, "time"),
                        ExpressionUse.among(count, "count"),
                        ExpressionUse.among(visitor, "visitor"),
                        breakdowns.stream().flatMap(breakdown -> ExpressionUse.among(breakdown.sources(), "breakdown")),
                        splits.stream().flatMap(split -> ExpressionUse.among(split.sources(), "split")))
                .flatMap(uses -> uses);
    }

    /** The steps to the list for each of whose items the rule counts; empty if it counts once a record. */
    public List<String> innermostList() {
        return incrementSources()
                .map(ValueSource::list)
                .max(Comparator.comparingInt(List::size))
                .orElse(List.of());
    }
}
