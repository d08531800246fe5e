package dev.tally.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.cli.command.WorkerRoutes;
import dev.tally.ingest.loop.WorkerLiveness;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LivenessTest {
    private long nanos;
    private final WorkerLiveness liveness = new WorkerLiveness(() -> nanos);

    private int statusAfter(int minutes) {
        nanos += Duration.ofMinutes(minutes).toNanos();
        return WorkerRoutes.liveness(liveness).status();
    }

    @Test
    void aLoopThatStandsStillIsStuckButAWaitAtTheStartIsNot() {
        assertThat(statusAfter(600)).isEqualTo(200);
        liveness.loopStarted(liveness.progress(), () -> 0);
        assertThat(statusAfter(4)).isEqualTo(200);
        assertThat(statusAfter(2)).isEqualTo(503);
        liveness.stepped();
        assertThat(statusAfter(0)).isEqualTo(200);
        liveness.loopEnded();
        assertThat(statusAfter(600)).isEqualTo(200);
    }

    @Test
    void aFlushThatNeverEndsIsStuck() {
        liveness.taskStarted();
        assertThat(statusAfter(29)).isEqualTo(200);
        assertThat(statusAfter(2)).isEqualTo(503);
        liveness.taskEnded();
        assertThat(statusAfter(0)).isEqualTo(200);
    }
}
