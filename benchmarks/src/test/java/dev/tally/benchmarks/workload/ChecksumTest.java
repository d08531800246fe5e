package dev.tally.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChecksumTest {
    @Test
    void eventsAndTheirSumsAgreeInAnyOrder() {
        Checksum events = new Checksum();
        events.add("1", "view", 7, 1);
        events.add("2", "view", 7, 1);
        events.add("1", "view", 7, 1);

        assertThat(events.value()).isEqualTo(of("2", "view", 7, 1).plus(of("1", "view", 7, 2)));
    }

    @ParameterizedTest
    @CsvSource({"2,view,7,1", "1,save,7,1", "1,view,8,1", "1,view,7,2"})
    void aWrongEntityEventDayOrCountIsCaught(String entity, String event, int day, long count) {
        assertThatThrownBy(() -> of(entity, event, day, count).mustEqual(of("1", "view", 7, 1), "Flink"))
                .hasMessageStartingWith("Flink has wrong counts");
    }

    private static Checksum.Value of(String entity, String event, int day, long count) {
        Checksum sum = new Checksum();
        sum.add(entity, event, day, count);
        return sum.value();
    }
}
