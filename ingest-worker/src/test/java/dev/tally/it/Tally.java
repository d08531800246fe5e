package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

/** One call of tally, which may still be running. */
public interface Tally extends AutoCloseable {
    boolean isRunning();

    /** Standard error so far. */
    String log();

    /** Waits for the call to end by itself. */
    Result await();

    /** Ends the call as SIGTERM does. */
    Result stop();

    default void awaitLog(String... words) {
        Waiting.patiently().untilAsserted(() -> assertThat(log()).contains(words));
    }

    @Override
    void close();
}
