package dev.tally.cli.command;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Asks a long-running command to finish its work and return: on SIGTERM or Ctrl-C, or from a test. */
public final class StopSignal {
    private final CountDownLatch requested = new CountDownLatch(1);
    private volatile boolean handled;

    public void request() {
        requested.countDown();
    }

    public boolean isRequested() {
        return requested.getCount() == 0;
    }

    /** Returns once a stop is requested. An interrupt counts as one. */
    public void await() {
        try {
            requested.await();
        } catch (InterruptedException e) {
            request();
        }
    }

    /** Returns once a stop is requested, or the time is up. */
    public void await(Duration timeout) {
        try {
            var unused = requested.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            request();
        }
    }

    void markHandled() {
        handled = true;
    }

    public boolean isHandled() {
        return handled;
    }
}
