package dev.tally.metrics;

import java.util.List;
import java.util.Locale;

/** What holds a worker back. Another worker helps only if it is {@link #WORKER}. */
enum Bottleneck {
    NONE,
    WORKER,
    REDIS,
    KAFKA,
    /** A partition is paused at a record that cannot be decoded yet, usually because its schema is unavailable. */
    REGISTRY;

    private static final double REDIS_BOUND_WAIT_RATIO = 0.5;

    /** For a worker that is behind, and has spent this share of its time waiting for flushes. */
    static Bottleneck ofLoad(double waitRatio, List<RedisHealth> servers) {
        return waitRatio >= REDIS_BOUND_WAIT_RATIO || servers.stream().anyMatch(RedisHealth::isSaturated)
                ? REDIS
                : WORKER;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
