package dev.tally.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KafkaSettingsTest {
    @Test
    void aShortLivedConsumerKeepsTheUsersReportersButStaysOutOfJmx() {
        assertThat(reportersGiven(Map.of())).isEqualTo(List.of());
        assertThat(reportersGiven(
                        Map.of("metric.reporters", "org.apache.kafka.common.metrics.JmxReporter, site.Reporter")))
                .isEqualTo(List.of("site.Reporter"));
    }

    private static Object reportersGiven(Map<String, String> overrides) {
        return new KafkaSettings("localhost:9092", "tally", List.of("events"), overrides)
                .sideReader()
                .get("metric.reporters");
    }
}
