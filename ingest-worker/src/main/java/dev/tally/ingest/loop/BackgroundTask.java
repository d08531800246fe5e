package dev.tally.ingest.loop;

import dev.tally.fault.UnavailableException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The poll loop's one task in the background, whose result is handed back on the loop's own thread. */
final class BackgroundTask {
    private final BackgroundExecutor background;
    private final Consumer<UnavailableException> onFailure;
    private boolean running;
    private boolean abandoned;
    private @Nullable Runnable delivery;

    BackgroundTask(BackgroundExecutor background, Consumer<UnavailableException> onFailure) {
        this.background = background;
        this.onFailure = onFailure;
    }

    <T> void start(Supplier<T> work, Consumer<T> onSuccess) {
        running = true;
        abandoned = false;
        background.start(() -> {
            try {
                T result = work.get();
                delivery = () -> onSuccess.accept(result);
            } catch (RuntimeException | Error e) {
                delivery = () -> {
                    throw e;
                };
            }
        });
    }

    /** Delivers the result if it comes in time. Returns whether no task is out any more. */
    boolean finish(Duration timeout) {
        if (running && background.awaitIdle(timeout)) {
            running = false;
            try {
                if (delivery != null && !abandoned) {
                    delivery.run();
                }
            } catch (UnavailableException e) {
                onFailure.accept(e);
            }
            delivery = null;
        }
        return !running;
    }

    /** The task runs on, and is waited for before the next, but its result is dropped. */
    void abandon() {
        abandoned = true;
    }

    boolean isRunning() {
        return running;
    }
}
