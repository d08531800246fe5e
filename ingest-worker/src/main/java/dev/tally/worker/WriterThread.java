package dev.tally.worker;

import dev.tally.ingest.loop.BackgroundExecutor;
import dev.tally.ingest.loop.WorkerLiveness;
import dev.tally.support.DaemonThreadFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The thread on which a worker flushes and resumes. */
final class WriterThread implements BackgroundExecutor, AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor(new DaemonThreadFactory("tally-writer"));
    private final WorkerLiveness liveness;
    private Future<?> last = CompletableFuture.completedFuture(null);

    WriterThread(WorkerLiveness liveness) {
        this.liveness = liveness;
    }

    @Override
    public void start(Runnable task) {
        last = thread.submit(() -> {
            liveness.taskStarted();
            task.run();
            liveness.taskEnded();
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
            liveness.waitedForTask(System.nanoTime() - began);
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
