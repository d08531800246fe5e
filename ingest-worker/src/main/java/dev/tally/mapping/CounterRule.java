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
 * @param allowedEvents empty if any name is allowed
 * @param splits sorted by field
 * @param uniques null if distinct visitors are not counted
 */
public record CounterRule(
        String kind,
        List<ValueSource> entity,
        List<ValueSource> event,
        List<ValueSource> time,
        TimeFormat timeFormat,
        @Nullable ZoneId timeZone,
        List<ValueSource> count,
        List<ValueSource> visitor,
        List<Filter> where,
        List<String> allowedEvents,
        List<Split> splits,
        @Nullable Uniques uniques) {

    /** The sources that make up an increment. */
    public Stream<ValueSource> incrementSources() {
        return Stream.of(entity, event, time, count, visitor).flatMap(List::stream);
    }

    /** The sources that decide whether and what the rule counts. */
    Stream<ValueSource> countingSources() {
        return Stream.concat(
                Stream.of(entity, event, time, count).flatMap(List::stream),
                where.stream().map(Filter::source));
    }

    /** The sources that only splits and visitors read. A record counts without their values. */
    public Stream<ValueSource> splitAndVisitorSources() {
        return Stream.concat(
                splits.stream().flatMap(split -> split.sources().stream()),
                uniques == null ? Stream.empty() : visitor.stream());
    }

    CounterRule withoutSplitsAndUniques() {
        return new CounterRule(
                kind, entity, event, time, timeFormat, timeZone, count, visitor, where, allowedEvents, List.of(), null);
    }

    /** The steps to the list for each of whose items the rule counts; empty if it counts once a record. */
    public List<String> innermostList() {
        return incrementSources()
                .map(ValueSource::list)
                .max(Comparator.comparingInt(List::size))
                .orElse(List.of());
    }
}
