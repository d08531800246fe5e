package dev.tally.mapping;

import java.util.List;
import java.util.stream.Stream;

/**
 * What the records of one topic count.
 *
 * @param id by which a producer's repeat is known; empty if repeats are not looked for
 */
public record TopicRules(List<Source> id, List<CounterRule> counters) {
    /** Whether a record is a JSON array, not an object. */
    public boolean recordsAreLists() {
        return sources().anyMatch(source -> source.steps().indexOf(Source.EACH) == 0);
    }

    /** Every source that the rules read. */
    public Stream<Source> sources() {
        Stream<Source> ofCounters = counters.stream()
                .flatMap(rule ->
                        Stream.concat(rule.parts(), rule.where().stream().map(Filter::source)));
        return Stream.concat(id.stream(), ofCounters);
    }
}
