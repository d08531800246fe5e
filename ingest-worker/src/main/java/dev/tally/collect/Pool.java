package dev.tally.collect;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Function;
import java.util.function.Supplier;

/** Lends out things that are dear to make and not thread-safe. It holds as many as were ever in use at once. */
final class Pool<T> {
    private final Supplier<T> maker;
    private final Deque<T> free = new ConcurrentLinkedDeque<>();

    Pool(Supplier<T> maker) {
        this.maker = maker;
        free.push(maker.get());
    }

    <R> R use(Function<T, R> work) {
        T found = free.poll();
        T lent = found == null ? maker.get() : found;
        try {
            return work.apply(lent);
        } finally {
            free.push(lent);
        }
    }
}
