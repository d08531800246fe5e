package dev.tally.cli.output;

import java.io.PrintWriter;
import java.time.Duration;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/** A progress bar that appears once a job has taken a while. Off a terminal, it prints a line now and then. */
public final class ProgressReporter implements AutoCloseable {
    public static final long UNKNOWN = -1;

    private static final Duration INITIAL_DELAY = Duration.ofMillis(500);
    private static final int PERCENT = 100;
    private static final int WIDTH = 79;
    private static final int STEPS_PER_UPDATE = 1_024;

    private final String task;
    private final long total;
    private final PrintWriter err;
    private final boolean terminal = Ansi.AUTO.enabled();
    private final long start = System.nanoTime();
    private @Nullable ProgressBar bar;
    private long done;
    private String lastLine = "";

    public ProgressReporter(String task, long total, PrintWriter err) {
        this.task = task;
        this.total = total;
        this.err = err;
    }

    public static ProgressReporter inPercent(String task, PrintWriter err) {
        return new ProgressReporter(task, PERCENT, err);
    }

    /** Takes a share from 0 to 1, for a bar in percent. */
    public void reach(double share) {
        done = Math.round(share * PERCENT);
        show(done);
    }

    public void step() {
        stepTo(done + 1);
    }

    public void stepTo(long steps) {
        done = steps;
        if (steps % STEPS_PER_UPDATE == 0) {
            show(steps);
        }
    }

    private void show(long steps) {
        if (bar != null) {
            bar.stepTo(steps);
        } else if (System.nanoTime() - start > INITIAL_DELAY.toNanos()) {
            bar = new ProgressBarBuilder()
                    .setTaskName(task)
                    .setInitialMax(total)
                    .startsFrom(steps, Duration.ZERO)
                    .setStyle(ProgressBarStyle.ASCII)
                    .setUpdateIntervalMillis(terminal ? 200 : 5_000)
                    .setConsumer(new DelegatingProgressBarConsumer(this::print, WIDTH))
                    .build();
        }
    }

    private synchronized void print(String line) {
        // The library draws a bar's last state twice.
        if (line.equals(lastLine)) {
            return;
        }
        lastLine = line;
        err.print(terminal ? "\r" + line : line + System.lineSeparator());
        err.flush();
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.stepTo(done).close();
            if (terminal) {
                err.println();
            }
        }
    }
}
