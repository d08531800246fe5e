package dev.tally.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressReporterTest {
    @Test
    void aLogGetsAPlainLineNowAndThen() {
        StringWriter log = new StringWriter();
        AtomicLong nanos = new AtomicLong();
        try (ProgressReporter progress =
                new ProgressReporter("Sending", 4_096, new PrintWriter(log), false, nanos::get)) {
            for (int steps = 1_024; steps <= 4_096; steps += 1_024) {
                nanos.addAndGet(TimeUnit.SECONDS.toNanos(6));
                progress.stepTo(steps);
            }
        }

        assertThat(log.toString().lines()).containsExactly("Sending: 50 %", "Sending: 100 %");
    }
}
