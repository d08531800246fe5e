package dev.tally.worker;

import dev.tally.ingest.Background;
import dev.tally.ingest.Vitals;
import dev.tally.support.Daemons;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The thread on which a worker flushes and resumes. */
final class WriterThread implements Background, AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor(new Daemons("tally-writer"));
    private final Vitals vitals;
    private Future<?> last = CompletableFuture.completedFuture(null);

    WriterThread(Vitals vitals) {
        this.vitals = vitals;
    }

    @Override
    public void start(Runnable task) {
        last = thread.submit(() -> {
            vitals.taskStarted();
            task.run();
            vitals.taskEnded();
        });
    }

    @Override
    public boolean awaitIdle(Duration timeout) {
        if (timeout.isZero() && !last.isDone()) {
            return false;
        }
        long began = System.nanoTime();
        try {
            last.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException stillRunning) {
            return false;
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException("the writer's task did not end by itself", e);
        } finally {
            vitals.waitedForTask(System.nanoTime() - began);
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
