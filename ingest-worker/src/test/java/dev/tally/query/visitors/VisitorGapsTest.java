package dev.tally.query.visitors;

import static dev.tally.query.MemorySource.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.event.Series;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.Query;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.format.VisitorRuleHistory.Rule;
import dev.tally.store.format.VisitorRuleHistory.Switch;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

class VisitorGapsTest {
    private static final Rule VIEW = new Rule("entity", "view", false);
    private static final Rule CALL = new Rule("agency", "call", false);
    private static final Switch FROM_THE_START = new Switch(0, 0, List.of(VIEW));

    @Test
    void anEventWithoutVisitorsIsNamedBesideThoseThatHaveThem() {
        Switch mistyped = new Switch(0, 0, List.of(CALL, new Rule("entity", "veiw", false)));

        assertThat(messages(List.of("call", "view"), "2027-01-01", mistyped))
                .containsExactly("visitors were never switched on for view (did you mean veiw?):"
                        + " uniques in the mapping names call of agency, veiw");
    }

    @Test
    void daysBeforeAPauseMayLackItsLateEventsAndThoseAfterItAreWhole() {
        Switch[] paused = {FROM_THE_START, on("2027-01-02"), on("2027-01-03", VIEW)};

        assertThat(messages(List.of("view"), "2027-01-01", paused))
                .singleElement()
                .asString()
                .startsWith("visitors were switched off from 2027-01-02T12:00Z until 2027-01-03T12:00Z");
        assertThat(messages(List.of("view"), "2027-01-04", paused)).isEmpty();
    }

    @Test
    void anEventThatCameOnLaterIsMarkedAlsoWhereItHasNoSketch() {
        Switch[] added = {FROM_THE_START, on("2027-01-03", CALL, VIEW)};

        assertThat(messages(List.of(), "2027-01-01", added))
                .containsExactly("visitors were switched off until 2027-01-03T12:00Z");
        assertThat(messages(List.of("view"), "2027-01-01", added)).isEmpty();
    }

    private static Switch on(String day, Rule... rules) {
        long noon = Instant.parse(day + "T12:00:00Z").toEpochMilli();
        return new Switch(noon, noon, List.of(rules));
    }

    private static List<String> messages(List<String> events, String day, Switch... switches) {
        Query query = new Query.Filter(null, events, RequestedDates.parse(day, day, null), Granularity.DAY, false)
                .on(new Periods(ZoneOffset.UTC, Resolution.DAY), NOW);
        return new VisitorGaps(query, new VisitorRuleHistory(List.of(switches)))
                .find(List.of(new Series("entity", "view"))).stream()
                        .map(IncompleteRange::message)
                        .toList();
    }
}
