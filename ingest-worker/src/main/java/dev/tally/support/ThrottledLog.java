package dev.tally.support;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each trouble once, however often it is met, and again only as a rare reminder. Thread-safe. */
public final class ThrottledLog {
    private static final Logger LOG = LoggerFactory.getLogger(ThrottledLog.class);
    private static final Duration REMINDER = Duration.ofMinutes(10);

    private final Map<String, Long> saidAt = new HashMap<>();

    public synchronized void warn(String message) {
        long now = System.nanoTime();
        saidAt.values().removeIf(at -> now - at > REMINDER.toNanos());
        if (saidAt.putIfAbsent(message, now) == null) {
            LOG.warn(message);
        }
    }

    /** Logs the news if anything had been said. */
    public synchronized void resolve(String news) {
        if (!saidAt.isEmpty()) {
            saidAt.clear();
            LOG.info(news);
        }
    }
}
