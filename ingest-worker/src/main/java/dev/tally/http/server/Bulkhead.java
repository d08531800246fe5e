package dev.tally.http.server;

import dev.tally.support.MemoryBudget;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The threads and memory of one class of requests, which no other class can use up. Jetty's QoSHandler would count a
 * request until its last byte is sent, and so let slow clients take every place.
 */
final class Bulkhead {
    private final MemoryBudget memory;
    private final Executor pool;
    /** The bulkhead that this one is a part of. */
    private final @Nullable Bulkhead whole;
    /** Bounded by the memory, as each of these requests holds some. */
    private final Queue<Runnable> waiting = new ArrayDeque<>();

    private int freeThreads;

    Bulkhead(int threads, long bytes, Executor pool) {
        this(threads, new MemoryBudget(bytes), pool, null);
    }

    private Bulkhead(int threads, MemoryBudget memory, Executor pool, @Nullable Bulkhead whole) {
        this.whole = whole;
        this.freeThreads = threads;
        this.memory = memory;
        this.pool = pool;
    }

    /** A bulkhead whose threads and memory also count against this one. */
    Bulkhead part(int threads, long bytes) {
        return new Bulkhead(threads, memory.part(bytes), pool, this);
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
        if (whole == null) {
            runAndStartNext(task);
        } else {
            whole.execute(() -> runAndStartNext(task));
        }
    }

    private void runAndStartNext(Runnable task) {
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
