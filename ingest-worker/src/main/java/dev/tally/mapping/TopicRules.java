package dev.tally.mapping;

import java.util.List;
import java.util.stream.Stream;

/**
 * What the records of one topic count.
 *
 * @param id identifies a producer's duplicates; empty if they are not detected
 */
public record TopicRules(List<ValueSource> id, List<CounterRule> counters) {
    /** Whether a record is a JSON array, not an object. */
    public boolean recordsAreLists() {
        return sources().anyMatch(source -> source.steps().indexOf(ValueSource.EACH) == 0);
    }

    public List<ExpressionUse> expressions() {
        return Stream.concat(counters.stream().flatMap(CounterRule::expressions), ExpressionUse.among(id, "id"))
                .distinct()
                .toList();
    }

    /** Every source that the rules name. An expression is one source, whatever it reads. */
    public Stream<ValueSource> sources() {
        return Stream.concat(
                countingSources(),
                counters.stream()
                        .flatMap(rule -> Stream.concat(rule.visitor().stream(), rule.splitAndVisitorSources())));
    }

    /** The sources that decide whether and what a record counts. */
    public Stream<ValueSource> countingSources() {
        return Stream.concat(id.stream(), counters.stream().flatMap(CounterRule::countingSources));
    }
}
