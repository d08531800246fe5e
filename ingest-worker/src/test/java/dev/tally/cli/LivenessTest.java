package dev.tally.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.ingest.Progress;
import dev.tally.ingest.Vitals;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LivenessTest {
    private long nanos;
    private final Vitals vitals = new Vitals(() -> nanos);

    private int statusAfter(int minutes) {
        nanos += Duration.ofMinutes(minutes).toNanos();
        return WorkerRoutes.liveness(vitals).status();
    }

    @Test
    void aLoopThatStandsStillIsStuckButAWaitAtTheStartIsNot() {
        assertThat(statusAfter(600)).isEqualTo(200);
        vitals.loopStarted(new Progress(), () -> 0);
        assertThat(statusAfter(4)).isEqualTo(200);
        assertThat(statusAfter(2)).isEqualTo(503);
        vitals.stepped();
        assertThat(statusAfter(0)).isEqualTo(200);
        vitals.loopEnded();
        assertThat(statusAfter(600)).isEqualTo(200);
    }

    @Test
    void aFlushThatNeverEndsIsStuck() {
        vitals.taskStarted();
        assertThat(statusAfter(29)).isEqualTo(200);
        assertThat(statusAfter(2)).isEqualTo(503);
        vitals.taskEnded();
        assertThat(statusAfter(0)).isEqualTo(200);
    }
}
