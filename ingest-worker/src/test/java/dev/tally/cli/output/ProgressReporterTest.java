package dev.tally.cli.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ProgressReporterTest {
    @Test
    void aLogGetsTheLastLineOnce() {
        StringWriter log = new StringWriter();
        try (ProgressReporter progress = new ProgressReporter("Sending", 2_048, new PrintWriter(log))) {
            await().until(() -> {
                progress.stepTo(1_024);
                return log.toString().contains("1024/2048");
            });
            progress.stepTo(2_048);
        }

        assertThat(log.toString()).containsOnlyOnce("2048/2048");
    }
}
