package dev.tally.collect;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;

/** Pools objects that are expensive to create and not thread-safe. Once all are in use, a caller waits for one. */
final class ObjectPool<T> {
    private final Supplier<T> factory;
    private final Semaphore permits;
    private final Deque<T> idle = new ConcurrentLinkedDeque<>();

    ObjectPool(int maxSize, Supplier<T> factory) {
        this.factory = factory;
        permits = new Semaphore(maxSize);
        idle.push(factory.get());
    }

    <R> R use(Function<T, R> work) {
        permits.acquireUninterruptibly();
        try {
            T pooled = idle.poll();
            T borrowed = pooled == null ? factory.get() : pooled;
            try {
                return work.apply(borrowed);
            } finally {
                idle.push(borrowed);
            }
        } finally {
            permits.release();
        }
    }
}
