package dev.tally.benchmarks.commands;

import dev.tally.benchmarks.report.Table;
import java.io.PrintStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Prints a row as each result comes. */
record Report(PrintStream out) {
    private static final Timing NONE = new Timing(Double.NaN, Double.NaN);

    void header() {
        out.print(Table.header("What", "Events", "ms", "Peak MB", "Baseline, ms", "Baseline, MB", "Times as long"));
    }

    void row(String what, CommandFixture bench, Timing tally, @Nullable Timing baseline) {
        Timing plain = Objects.requireNonNullElse(baseline, NONE);
        out.print(Table.row(
                what,
                bench.file.events(),
                tally.seconds() * 1e3,
                tally.peakMb(),
                plain.seconds() * 1e3,
                plain.peakMb(),
                tally.seconds() / plain.seconds()));
    }
}
