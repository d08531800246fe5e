package dev.tally.collect;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** A token bucket for each client. Thread-safe. */
final class RateLimit {
    private static final Duration BURST = Duration.ofSeconds(10);
    private static final int MAX_CLIENTS = 100_000;

    private final long nanosPerToken;
    /** When each client's bucket will be full again, the least recently used first. */
    private final Map<String, Long> refilledAtNanos = new LinkedHashMap<>(16, 0.75f, true);

    RateLimit(int perSecond) {
        nanosPerToken = Duration.ofSeconds(1).toNanos() / perSecond;
    }

    /** The bucket's capacity. */
    long burst() {
        return BURST.toNanos() / nanosPerToken;
    }

    /** Charges the whole cost, unless the bucket is empty. It may go into debt, so that no cost is too high to pass. */
    synchronized boolean tryCharge(String client, long cost, long nowNanos) {
        long deficitNanos = Math.max(0, refilledAtNanos.getOrDefault(client, nowNanos) - nowNanos);
        if (deficitNanos >= BURST.toNanos()) {
            return false;
        }
        refilledAtNanos.put(client, nowNanos + deficitNanos + cost * nanosPerToken);
        if (refilledAtNanos.size() > MAX_CLIENTS) {
            refilledAtNanos.remove(refilledAtNanos.keySet().iterator().next());
        }
        return true;
    }
}
