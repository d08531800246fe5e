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

    /** How much a sender that has been silent may send at once. */
    long burst() {
        return BURST.toNanos() / nanosEach;
    }

    /** Charges the whole cost, unless the sender is a burst ahead already. So no cost is too high to pass. */
    synchronized boolean tryCharge(String sender, long cost, long nowNanos) {
        long owed = Math.max(0, paidAt.getOrDefault(sender, nowNanos) - nowNanos);
        if (owed >= BURST.toNanos()) {
            return false;
        }
        paidAt.put(sender, nowNanos + owed + cost * nanosEach);
        if (paidAt.size() > MOST_SENDERS) {
            paidAt.remove(paidAt.keySet().iterator().next());
        }
        return true;
    }
}
