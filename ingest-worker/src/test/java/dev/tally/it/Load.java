package dev.tally.it;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Sends at a steady rate from its own thread, until closed. */
public final class Load implements AutoCloseable {
    private static final int TICKS_A_SECOND = 50;
    private static final long TICK_NANOS = TimeUnit.SECONDS.toNanos(1) / TICKS_A_SECOND;

    private final CompletableFuture<Void> sending;
    private volatile boolean closed;

    /** {@code send} is told how many events to send. */
    public Load(int perSecond, IntConsumer send) {
        sending = CompletableFuture.runAsync(
                () -> {
                    for (long due = System.nanoTime(); !closed; due += TICK_NANOS) {
                        LockSupport.parkNanos(due - System.nanoTime());
                        send.accept(Math.max(1, perSecond / TICKS_A_SECOND));
                    }
                },
                task -> new Thread(task, "load").start());
    }

    public boolean isSending() {
        return !sending.isDone();
    }

    /** Returns once the last send has, and throws if any failed. */
    @Override
    public void close() {
        closed = true;
        sending.join();
    }
}
