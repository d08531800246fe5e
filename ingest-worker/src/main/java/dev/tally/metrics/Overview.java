package dev.tally.metrics;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A whole group at one moment, as {@code tally status} and the dashboard show it.
 *
 * @param time in milliseconds since 1970
 * @param verdict whether counts are current, and if not, why
 * @param workers null if Kafka does not tell
 * @param rejects the latest few, newest first; null if they cannot be read
 */
public record Overview(
        String store,
        long time,
        CheckResult verdict,
        @Nullable Integer workers,
        List<Row> partitions,
        List<RedisHealth> servers,
        List<CheckResult> findings,
        @Nullable List<Reject> rejects) {
    /** A partition. Its state is "ok", or the kind of its stop. */
    public record Row(
            String topic,
            int partition,
            long offset,
            long end,
            long lag,
            double lagSeconds,
            @Nullable String owner,
            String state) {}

    /** A dead letter, written at this time in milliseconds since 1970. */
    public record Reject(long time, String topic, int partition, long offset, String reason, String detail) {}
}
