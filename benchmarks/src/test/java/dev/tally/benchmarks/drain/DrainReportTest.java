package dev.tally.benchmarks.drain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.benchmarks.workload.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;

class DrainReportTest {
    private static final Scenario AVRO = new Scenario(Workload.AVRO, 6_000_000, 6, "1g");

    @Test
    void comparesTallysMedianWithTheFastestPeerAndWithTheLimit() {
        DrainReport report = new DrainReport(List.of(
                run(Contender.TALLY, 2),
                run(Contender.TALLY, 60),
                run(Contender.TALLY, 3),
                run(Contender.POLL, 1.5),
                run(Contender.FLINK, 12),
                run(Contender.TEXTBOOK, 9)));

        assertThat(report.markdown()).contains("| 2.00 | Textbook micro-batch | 3.00 | 0.33 | 0.33 | 1.00 | 0.50 |");
        assertThat(report.svg(List.of(Workload.AVRO))).containsSubsequence(">4.00<", ">Tally<", ">2.00<", ">Flink<");
    }

    private static DrainResult run(Contender contender, double seconds) {
        return new DrainResult(
                AVRO, contender, AVRO.events(), new DrainResult.Usage(seconds, seconds, seconds / 2, 500, 100, 200));
    }
}
