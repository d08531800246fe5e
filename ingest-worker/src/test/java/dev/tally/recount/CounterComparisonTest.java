package dev.tally.recount;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Series;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CounterComparisonTest {
    @Test
    void countsOnlyEntitiesWithCountsInTheRange() {
        CounterComparison comparison = new CounterComparison(period -> true, List.of());
        comparison.at(0, Map.of());
        comparison.beginEntity("counted-on-another-day");
        comparison.endEntity();
        comparison.beginEntity("counted");
        comparison.add(new Series("listing", "view"), 1, 3);
        comparison.endEntity();

        assertThat(comparison.entities()).isEqualTo(1);
    }
}
