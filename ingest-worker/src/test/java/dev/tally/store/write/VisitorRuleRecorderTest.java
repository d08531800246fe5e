package dev.tally.store.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.mapping.Mapping;
import dev.tally.store.format.Coverage.Hole;
import dev.tally.store.format.Layout;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.RetentionMonths;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.shard.AnswerMarks;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.ShardState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VisitorRuleRecorderTest {
    private static final Instant NOW = Instant.parse("2027-01-04T10:00:00Z");
    private static final Instant SLOW = NOW.minus(Duration.ofDays(3));
    private static final Layout LAYOUT = Layout.parse("1 1 Z day");
    private static final String OFF = Mapping.DEFAULT.toJson();
    private static final String ON = OFF.replace("\"allowed-events\":[]", "\"uniques\":true");

    @Test
    void oneSlowClockDoesNotShortenTheTimeWithoutVisitors() {
        assertThat(off(at(SLOW, NOW, VisitorRuleHistory.NONE, "sealed:202701").to(ON, List.of(OFF))))
                .containsExactly(new Hole(null, NOW));
        assertThat(off(at(NOW, SLOW, VisitorRuleHistory.NONE, "sealed:202701").to(ON, List.of(OFF))))
                .containsExactly(new Hole(null, NOW));
    }

    @Test
    void aDayThatHasCountsAlreadyIsPartOfItUnlessItLiesFarAhead() {
        assertThat(off(at(NOW, NOW, VisitorRuleHistory.NONE, "live:20270105").to(ON, List.of(OFF))))
                .containsExactly(new Hole(null, Instant.parse("2027-01-05T00:00:00Z")));
        assertThat(off(at(NOW, NOW, VisitorRuleHistory.NONE, "live:20990105").to(ON, List.of(OFF))))
                .containsExactly(new Hole(null, NOW));
    }

    @Test
    void inARollingRestartItLastsUntilTheLastWorkerHasTheNewMapping() {
        VisitorRuleHistory first =
                at(SLOW, SLOW, VisitorRuleHistory.NONE, "sealed:202701").to(ON, List.of(OFF));
        VisitorRuleRecorder later = at(NOW, NOW, first, "sealed:202701");

        assertThat(off(later.to(ON, List.of(OFF)))).containsExactly(new Hole(null, SLOW), new Hole(null, NOW));
        assertThat(later.to(ON, List.of(ON))).isEqualTo(first);
    }

    @Test
    void aStoreThatBeginsWithVisitorsHasNoSuchTime() {
        assertThat(off(at(NOW, NOW, VisitorRuleHistory.NONE, "fresh").to(ON, List.of())))
                .isEmpty();
    }

    private static List<Hole> off(VisitorRuleHistory ruleHistory) {
        return ruleHistory.without(rule -> true);
    }

    private static VisitorRuleRecorder at(Instant worker, Instant server, VisitorRuleHistory held, String key) {
        ShardInventory inventory =
                new ShardInventory(0, server, null, Map.of(key, 1L), RetentionMonths.NONE, "", MinuteWindow.OFF);
        return new VisitorRuleRecorder(
                LAYOUT,
                List.of(new ShardState(
                        inventory,
                        StoreOrigin.UNKNOWN,
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        "",
                        held,
                        AnswerMarks.NONE)),
                worker);
    }
}
