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

    private static final double MOSTLY = 0.5;

    /** For a worker that is behind, and has stood still for its flushes this share of the time. */
    static Bottleneck ofLoad(double waitShare, List<RedisHealth> servers) {
        return waitShare >= MOSTLY || servers.stream().anyMatch(RedisHealth::isSaturated) ? REDIS : WORKER;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
