package dev.tally.ingest.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.ingest.flush.BatchLimits;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class FlushScheduleTest {
    private final FlushSchedule schedule =
            new FlushSchedule(new BatchLimits(Duration.ofMillis(100), Duration.ofSeconds(5), 1, 1, 1), 0);

    @Test
    void aBatchGrowsOnlyWhileTheWorkerIsBehind() {
        assertThat(schedule.isFlushDue(99, false)).isFalse();
        assertThat(schedule.isFlushDue(100, false)).isTrue();
        assertThat(schedule.isFlushDue(4_999, true)).isFalse();
        assertThat(schedule.isFlushDue(5_000, true)).isTrue();
    }

    @Test
    void costlyFlushesStretchTheIntervalButTheLastOfABacklogDoesNot() {
        for (int i = 0; i < 10; i++) {
            schedule.flushEnded(200, false, false);
        }
        assertThat(schedule.isFlushDue(300, false)).isFalse();

        schedule.flushEnded(2_000, false, true);
        assertThat(schedule.isFlushDue(100, false)).isTrue();
    }

    @Test
    void theFirstResumeAfterAFailureIsAtOnceAndLaterOnesWaitUpToTwoSeconds() {
        schedule.resumeAfterFailure(10);
        assertThat(schedule.isResumeDue(10)).isTrue();

        for (int i = 0; i < 20; i++) {
            schedule.resumeAfterFailure(10);
        }
        assertThat(schedule.isResumeDue(2_009)).isFalse();
        assertThat(schedule.isResumeDue(2_010)).isTrue();
    }
}
