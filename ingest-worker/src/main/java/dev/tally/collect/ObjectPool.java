package dev.tally.collect;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;

/** Lends out things that are dear to make and not thread-safe. Once all are in use, a caller waits for one. */
final class ObjectPool<T> {
    private final Supplier<T> maker;
    private final Semaphore permits;
    private final Deque<T> free = new ConcurrentLinkedDeque<>();

    ObjectPool(int maxSize, Supplier<T> maker) {
        this.maker = maker;
        permits = new Semaphore(maxSize);
        free.push(maker.get());
    }

    <R> R use(Function<T, R> work) {
        permits.acquireUninterruptibly();
        try {
            T found = free.poll();
            T lent = found == null ? maker.get() : found;
            try {
                return work.apply(lent);
            } finally {
                free.push(lent);
            }
        } finally {
            permits.release();
        }
    }
}
