package dev.tally.metrics;

import dev.tally.kafka.rejects.RecentRejects;
import dev.tally.kafka.rejects.Reject;
import dev.tally.store.generation.RecountProgress;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A whole group at one moment, as {@code tally status} and the dashboard show it.
 *
 * @param time in milliseconds since 1970
 * @param verdict whether counts are current, and if not, why
 * @param worker the name of the one that answers, if it is a worker and has owned a partition
 * @param workers null if Kafka does not tell
 * @param recount null unless one is under way
 * @param rejects null if they cannot be read
 */
public record Overview(
        String store,
        long time,
        CheckResult verdict,
        @Nullable String worker,
        @Nullable Integer workers,
        List<Row> partitions,
        List<RedisHealth> servers,
        List<CheckResult> findings,
        @Nullable RecountProgress recount,
        @Nullable RecentRejects rejects) {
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

    /** What can be printed or downloaded as rows. */
    public enum Table {
        PARTITIONS,
        CHECKS,
        REJECTS;

        public List<String> columns() {
            return switch (this) {
                case PARTITIONS -> List.of("topic", "partition", "offset", "end", "lag", "seconds", "owner", "state");
                case CHECKS -> List.of("check", "result", "message");
                case REJECTS ->
                    List.of("rejected", "topic", "partition", "offset", "reason", "detail", "key", "headers", "value");
            };
        }
    }

    public Overview withFindings(List<CheckResult> others) {
        return new Overview(store, time, verdict, worker, workers, partitions, servers, others, recount, rejects);
    }

    public List<Reject> latestRejects() {
        return rejects == null ? List.of() : rejects.latest();
    }

    public void forEachRow(Table table, Consumer<@Nullable Object[]> next) {
        switch (table) {
            case PARTITIONS -> partitions.forEach(row -> next.accept(cells(row)));
            case CHECKS ->
                findings.forEach(each ->
                        next.accept(new Object[] {each.check(), each.level().label(), each.message()}));
            case REJECTS -> latestRejects().forEach(reject -> next.accept(cells(reject)));
        }
    }

    private static @Nullable Object[] cells(Row row) {
        return new @Nullable Object[] {
            row.topic(),
            (long) row.partition(),
            row.offset(),
            row.end(),
            row.lag(),
            Math.round(row.lagSeconds()),
            row.owner(),
            row.state()
        };
    }

    private static Object[] cells(Reject reject) {
        return new Object[] {
            Instant.ofEpochMilli(reject.time()),
            reject.topic(),
            (long) reject.partition(),
            reject.offset(),
            reject.reason(),
            reject.detail(),
            reject.key(),
            String.join(", ", reject.headers()),
            reject.value()
        };
    }
}
