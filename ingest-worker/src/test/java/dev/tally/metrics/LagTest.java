package dev.tally.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import dev.tally.kafka.TopicRetention;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LagTest {
    private static final Instant START = Instant.parse("2027-01-04T10:00:00Z");

    private final ArrivalTimes arrivals = new ArrivalTimes();

    private static Instant at(int seconds) {
        return START.plusSeconds(seconds);
    }

    @Test
    void aRecordAfterALongSilenceWaitsOnlyFromItsArrival() {
        arrivals.recordEndOffset(10, at(0));
        arrivals.recordEndOffset(10, at(5000));
        assertThat(arrivals.secondsWaited(10, at(5000))).isZero();
        arrivals.recordEndOffset(11, at(5001));
        assertThat(arrivals.needsTimestamp(10, at(5003))).isFalse();
        assertThat(arrivals.secondsWaited(10, at(5003))).isEqualTo(2);
    }

    @Test
    void itKeepsRisingThroughAnOutageLongerThanTheEndsKept() {
        arrivals.recordEndOffset(0, at(0));
        for (int second = 1; second < 2000; second++) {
            arrivals.recordEndOffset(second, at(second));
            assertThat(arrivals.needsTimestamp(0, at(second))).isFalse();
            assertThat(arrivals.secondsWaited(0, at(second))).isEqualTo(second - 1);
        }
    }

    @Test
    void anEarlierBacklogGoesByTimestampsUnlessTheyLieAhead() {
        arrivals.recordEndOffset(1000, at(0));
        assertThat(arrivals.needsTimestamp(0, at(0))).isTrue();
        arrivals.recordTimestamp(0, at(-600), at(0));
        assertThat(arrivals.needsTimestamp(100, at(1))).isFalse();
        assertThat(arrivals.secondsWaited(100, at(1))).isEqualTo(601);
        assertThat(arrivals.needsTimestamp(500, at(10))).isTrue();
        arrivals.recordTimestamp(500, at(86_400), at(10));
        assertThat(arrivals.secondsWaited(500, at(10))).isEqualTo(10);
        assertThat(arrivals.secondsWaited(1000, at(11))).isZero();
    }

    @Test
    void aTopicMadeAgainForgetsTheOldEnds() {
        arrivals.recordEndOffset(1000, at(0));
        arrivals.recordEndOffset(0, at(100));
        arrivals.recordEndOffset(5, at(101));
        assertThat(arrivals.secondsWaited(0, at(104))).isEqualTo(3);
    }

    @Test
    void retentionIsUsedByAgeOrBySize() {
        TopicRetention byAge = new TopicRetention(Duration.ofSeconds(400), false, false);
        TopicRetention bySize = new TopicRetention(null, true, false);
        assertThat(retentionUsed(150, 100, byAge)).isEqualTo(0.25);
        assertThat(retentionUsed(150, 100, bySize)).isEqualTo(0.5);
        assertThat(retentionUsed(150, 0, bySize)).isZero();
        assertThat(retentionUsed(200, 100, byAge)).isZero();
        assertThat(retentionUsed(99, 100, null)).isEqualTo(1);
    }

    private static double retentionUsed(long offset, long start, TopicRetention retention) {
        return new Lag(new Partition("t", 0), offset, new TopicLog.OffsetRange("id", start, 200, 0), 100, retention)
                .retentionUsed();
    }
}
