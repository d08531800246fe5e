package dev.tally.http.server;

import dev.tally.support.MemoryBudget;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/**
 * The threads and memory of one class of requests, which no other class can use up. Jetty's QoSHandler would count a
 * request until its last byte is sent, and so let slow clients take every place.
 */
final class Bulkhead {
    private final MemoryBudget memory;
    private final Executor pool;
    /** Bounded by the memory, as each of these requests holds some. */
    private final Queue<Runnable> waiting = new ArrayDeque<>();

    private int freeThreads;

    Bulkhead(int threads, long bytes, Executor pool) {
        this.freeThreads = threads;
        this.memory = new MemoryBudget(bytes);
        this.pool = pool;
    }

    MemoryBudget memory() {
        return memory;
    }

    /** Runs the task on this thread if there is room, and otherwise later on one of the pool's. */
    void execute(Runnable task) {
        synchronized (this) {
            if (freeThreads == 0) {
                waiting.add(task);
                return;
            }
            freeThreads--;
        }
        run(task);
    }

    private void run(Runnable task) {
        try {
            task.run();
        } finally {
            startNext();
        }
    }

    private synchronized void startNext() {
        Runnable next = waiting.poll();
        if (next == null) {
            freeThreads++;
        } else {
            pool.execute(() -> run(next));
        }
    }
}
