package dev.tally.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.mapping.Mapping;
import dev.tally.store.Coverage.Hole;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SwitchingTest {
    private static final Instant NOW = Instant.parse("2027-01-04T10:00:00Z");
    private static final Instant SLOW = NOW.minus(Duration.ofDays(3));
    private static final Layout LAYOUT = Layout.parse("1 1 Z day");
    private static final String OFF = Mapping.DEFAULT.toJson();
    private static final String ON = OFF.replace("\"allowed-events\":[]", "\"uniques\":true");

    @Test
    void oneSlowClockDoesNotShortenTheTimeWithoutVisitors() {
        assertThat(off(at(SLOW, NOW, Switches.NONE, "sealed:202701").to(ON, List.of(OFF))))
                .containsExactly(new Hole(null, NOW));
        assertThat(off(at(NOW, SLOW, Switches.NONE, "sealed:202701").to(ON, List.of(OFF))))
                .containsExactly(new Hole(null, NOW));
    }

    @Test
    void aDayThatHasCountsAlreadyIsPartOfItUnlessItLiesFarAhead() {
        assertThat(off(at(NOW, NOW, Switches.NONE, "live:20270105").to(ON, List.of(OFF))))
                .containsExactly(new Hole(null, Instant.parse("2027-01-05T00:00:00Z")));
        assertThat(off(at(NOW, NOW, Switches.NONE, "live:20990105").to(ON, List.of(OFF))))
                .containsExactly(new Hole(null, NOW));
    }

    @Test
    void inARollingRestartItLastsUntilTheLastWorkerHasTheNewMapping() {
        Switches first = at(SLOW, SLOW, Switches.NONE, "sealed:202701").to(ON, List.of(OFF));
        Switching later = at(NOW, NOW, first, "sealed:202701");

        assertThat(off(later.to(ON, List.of(OFF)))).containsExactly(new Hole(null, SLOW), new Hole(null, NOW));
        assertThat(later.to(ON, List.of(ON))).isEqualTo(first);
    }

    @Test
    void aStoreThatBeginsWithVisitorsHasNoSuchTime() {
        assertThat(off(at(NOW, NOW, Switches.NONE, "fresh").to(ON, List.of()))).isEmpty();
    }

    private static List<Hole> off(Switches switches) {
        return switches.without(rule -> true);
    }

    private static Switching at(Instant worker, Instant server, Switches held, String key) {
        Contents contents = new Contents(0, server, null, Map.of(key, 1L), false, RetentionMonths.NONE, "");
        return new Switching(
                LAYOUT,
                List.of(new ShardState(
                        contents,
                        Origin.UNKNOWN,
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        List.of(),
                        held,
                        AnswerMarks.NONE)),
                worker);
    }
}
