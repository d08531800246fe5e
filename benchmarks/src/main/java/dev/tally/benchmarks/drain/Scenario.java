package dev.tally.benchmarks.drain;

import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.Workload;

/** The conditions under which contenders are compared. */
record Scenario(Workload workload, long events, int partitions, String heap) {
    String label() {
        return workload + ", " + Table.text(events) + " events, " + partitions + " partitions, heap " + heap;
    }
}
