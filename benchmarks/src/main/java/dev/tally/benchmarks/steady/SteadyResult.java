package dev.tally.benchmarks.steady;

import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One row of the table: both contenders at one rate. */
record SteadyResult(
        long rate, int partitions, int workers, Measurement tally, Measurement textbook, Samples latencyMillis) {
    /** @param lag from the end of publishing until all was counted */
    record Measurement(CpuUsage cpu, Duration lag) {}

    static final String HEADER = Table.header(
            "Events/s",
            "Partitions",
            "Workers",
            "Redis for Tally, % of a core",
            "For the textbook",
            "Ratio",
            "p50 ms",
            "p99 ms",
            "Workers, % of a core",
            "Machine, %",
            "Not driven");

    private static final double LATE_FACTOR = 1.05;
    private static final double SATURATED_PERCENT = 95;
    private static final Duration MAX_LAG = Duration.ofSeconds(1);

    String row(Duration window) {
        List<String> reasons = new ArrayList<>();
        if (Math.max(tally.cpu.seconds(), textbook.cpu.seconds()) > LATE_FACTOR * window.toMillis() / 1e3) {
            reasons.add("the publisher fell behind");
        }
        if (Math.max(tally.cpu.machine(), textbook.cpu.machine()) > SATURATED_PERCENT) {
            reasons.add("the machine was saturated");
        }
        if (tally.lag.compareTo(MAX_LAG) > 0) {
            reasons.add("Tally fell behind");
        }
        if (textbook.lag.compareTo(MAX_LAG) > 0) {
            reasons.add("the textbook fell behind");
        }
        return Table.row(
                rate,
                partitions,
                workers,
                tally.cpu.redis(),
                textbook.cpu.redis(),
                tally.cpu.redis() / textbook.cpu.redis(),
                latencyMillis.median(),
                latencyMillis.percentile(99),
                tally.cpu.workers(),
                tally.cpu.machine(),
                String.join(", ", reasons));
    }
}
