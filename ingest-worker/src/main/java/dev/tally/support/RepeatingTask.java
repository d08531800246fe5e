package dev.tally.support;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a task on a thread of its own, whatever it throws. An executor alone would silently stop at that. */
public final class RepeatingTask implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RepeatingTask.class);

    private final String name;
    private final Runnable task;
    private final Duration interval;
    private final ScheduledExecutorService executor;
    private boolean failing;

    public RepeatingTask(String name, Duration delay, Duration interval, Runnable task) {
        this.name = name;
        this.task = task;
        this.interval = interval;
        executor = Executors.newSingleThreadScheduledExecutor(new DaemonThreadFactory(name));
        schedule(delay);
    }

    private void schedule(Duration delay) {
        var unused = executor.schedule(this::runOnce, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    private void runOnce() {
        try {
            task.run();
            failing = false;
        } catch (RuntimeException | Error e) {
            if (!failing) {
                LOG.error("The task {} failed, and is tried again", name, e);
            }
            failing = true;
        } finally {
            // Also if there was no memory to log with. Once closed, the executor refuses, which ends the repeats.
            schedule(interval);
        }
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }
}
