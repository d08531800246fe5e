package dev.tally.mapping;

import java.util.List;
import java.util.stream.Stream;

/**
 * What the records of one topic count.
 *
 * @param id by which a producer's repeat is known; empty if repeats are not looked for
 */
public record TopicRules(List<ValueSource> id, List<CounterRule> counters) {
    /** Whether a record is a JSON array, not an object. */
    public boolean recordsAreLists() {
        return sources().anyMatch(source -> source.steps().indexOf(ValueSource.EACH) == 0);
    }

    /** Every source that the rules read. */
    public Stream<ValueSource> sources() {
        return Stream.concat(
                essentials(), counters.stream().flatMap(rule -> Stream.concat(rule.visitor().stream(), rule.extras())));
    }

    /** The sources that decide whether and what a record counts. */
    public Stream<ValueSource> essentials() {
        return Stream.concat(id.stream(), counters.stream().flatMap(CounterRule::essentials));
    }
}
