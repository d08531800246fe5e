package dev.tally.support;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each distinct warning at most once every ten minutes. Thread-safe. */
public final class ThrottledLog {
    private static final Logger LOG = LoggerFactory.getLogger(ThrottledLog.class);
    private static final Duration REPEAT_INTERVAL = Duration.ofMinutes(10);

    private final Map<String, Long> loggedAtNanos = new HashMap<>();

    public synchronized void warn(String message) {
        long now = System.nanoTime();
        loggedAtNanos.values().removeIf(at -> now - at > REPEAT_INTERVAL.toNanos());
        if (loggedAtNanos.putIfAbsent(message, now) == null) {
            LOG.warn(message);
        }
    }

    /** Logs that the problem is over, if a warning was logged. */
    public synchronized void resolve(String message) {
        if (!loggedAtNanos.isEmpty()) {
            loggedAtNanos.clear();
            LOG.info(message);
        }
    }
}
