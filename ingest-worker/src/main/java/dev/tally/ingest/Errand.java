package dev.tally.ingest;

import dev.tally.fault.UnavailableException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The poll loop's one task in the background, whose result is handed back on the loop's own thread. */
final class Errand {
    private final Background background;
    private final Consumer<UnavailableException> onFailure;
    private boolean out;
    private boolean abandoned;
    private @Nullable Runnable delivery;

    Errand(Background background, Consumer<UnavailableException> onFailure) {
        this.background = background;
        this.onFailure = onFailure;
    }

    <T> void start(Supplier<T> work, Consumer<T> onSuccess) {
        out = true;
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
        if (out && background.awaitIdle(timeout)) {
            out = false;
            try {
                if (delivery != null && !abandoned) {
                    delivery.run();
                }
            } catch (UnavailableException e) {
                onFailure.accept(e);
            }
            delivery = null;
        }
        return !out;
    }

    /** The task runs on, and is waited for before the next, but its result is dropped. */
    void abandon() {
        abandoned = true;
    }

    boolean isOut() {
        return out;
    }
}
