package dev.tally.metrics;

import java.util.List;
import java.util.Locale;

/** What holds a worker back. Another worker helps only if it is {@link #WORKER}. */
enum Bottleneck {
    NONE,
    WORKER,
    REDIS,
    KAFKA,
    /** A partition is held at a record that cannot be judged yet, as a rule for want of its schema. */
    REGISTRY;

    /** A worker that keeps up stays well below this, although its batches may grow to five seconds. */
    static final double BEHIND_SECONDS = 15;

    private static final double MOSTLY = 0.5;

    /** For a worker that can reach everything, and has stood still for its flushes this share of the time. */
    static Bottleneck ofLoad(double lagSeconds, double waitShare, List<Server> servers) {
        if (lagSeconds < BEHIND_SECONDS) {
            return NONE;
        }
        return waitShare >= MOSTLY || servers.stream().anyMatch(Server::isSaturated) ? REDIS : WORKER;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
