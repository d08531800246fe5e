package dev.tally.collect;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** Lets each sender run ahead of a steady rate by a burst. Thread-safe. */
final class RateLimit {
    private static final Duration BURST = Duration.ofSeconds(10);
    private static final int MOST_SENDERS = 100_000;

    private final long nanosEach;
    /** By when each sender will have paid for what it has sent, the longest silent first. */
    private final Map<String, Long> paidAt = new LinkedHashMap<>(16, 0.75f, true);

    RateLimit(int perSecond) {
        nanosEach = Duration.ofSeconds(1).toNanos() / perSecond;
    }

    /** Asked before a request's size is known, so that a refusal costs no decoding and no batch is too big to pass. */
    synchronized boolean admits(String sender, long nowNanos) {
        return paidAt.getOrDefault(sender, nowNanos) - nowNanos < BURST.toNanos();
    }

    synchronized void charge(String sender, int events, long nowNanos) {
        long owed = Math.max(0, paidAt.getOrDefault(sender, nowNanos) - nowNanos);
        paidAt.put(sender, nowNanos + owed + events * nanosEach);
        if (paidAt.size() > MOST_SENDERS) {
            paidAt.remove(paidAt.keySet().iterator().next());
        }
    }
}
