package dev.tally.cli.output;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.LongSupplier;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/** A progress bar that appears once a job has taken a while. A log gets a plain line now and then. */
public final class ProgressReporter implements AutoCloseable {
    public static final long UNKNOWN = -1;

    private static final Duration INITIAL_DELAY = Duration.ofMillis(500);
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);
    private static final int FILE_TYPE_BITS = 0xf000;
    private static final int CHARACTER_DEVICE = 0x2000;
    private static final int PERCENT = 100;
    private static final int WIDTH = 79;
    private static final int STEPS_PER_UPDATE = 1_024;

    private final String task;
    private final long total;
    private final PrintWriter err;
    private final boolean terminal;
    private final LongSupplier nanoTime;
    private long silentSince;
    private @Nullable ProgressBar bar;
    private long done;

    public ProgressReporter(String task, long total, PrintWriter err) {
        this(task, total, err, standardErrorIsTerminal(), System::nanoTime);
    }

    ProgressReporter(String task, long total, PrintWriter err, boolean terminal, LongSupplier nanoTime) {
        this.task = task;
        this.total = total;
        this.err = err;
        this.terminal = terminal;
        this.nanoTime = nanoTime;
        silentSince = nanoTime.getAsLong();
    }

    /** Java's own test, which picocli uses, looks only at standard input and output. */
    private static boolean standardErrorIsTerminal() {
        try {
            return Ansi.AUTO.enabled()
                    && ((int) Files.getAttribute(Path.of("/dev/stderr"), "unix:mode") & FILE_TYPE_BITS)
                            == CHARACTER_DEVICE;
        } catch (IOException | UnsupportedOperationException e) {
            return false;
        }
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
        } else if (!terminal) {
            log(steps);
        } else if (nanoTime.getAsLong() - silentSince > INITIAL_DELAY.toNanos()) {
            bar = new ProgressBarBuilder()
                    .setTaskName(task)
                    .setInitialMax(total)
                    .startsFrom(steps, Duration.ZERO)
                    .setStyle(ProgressBarStyle.ASCII)
                    .setUpdateIntervalMillis(200)
                    .setConsumer(new DelegatingProgressBarConsumer(this::print, WIDTH))
                    .build();
        }
    }

    private void log(long steps) {
        if (nanoTime.getAsLong() - silentSince > LOG_INTERVAL.toNanos()) {
            silentSince = nanoTime.getAsLong();
            err.println(task + ": " + (total > 0 ? PERCENT * steps / total + " %" : steps + " so far"));
            err.flush();
        }
    }

    private void print(String line) {
        err.print("\r" + line);
        err.flush();
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.stepTo(done).close();
            err.println();
        }
    }
}
