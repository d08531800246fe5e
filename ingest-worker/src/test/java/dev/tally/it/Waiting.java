package dev.tally.it;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Awaitility for tests that run side by side on a busy machine. */
public final class Waiting {
    public static final Duration LIMIT = Duration.ofSeconds(Long.getLong("it.patience", 90));

    private Waiting() {}

    public static ConditionFactory patiently() {
        return Awaitility.await()
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
