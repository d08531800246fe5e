package dev.tally.metrics;

import com.codahale.metrics.MetricRegistry;
import dev.tally.fault.TallyException;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.LastBackup;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The newest backup's age, beside how far back Kafka could fill in after it. */
final class BackupGauges {
    private final Gauges gauges;
    private final KafkaMonitor kafka;
    private final ScriptRunner servers;
    private final StoreSettings store;
    private @Nullable Shards shards;

    BackupGauges(MetricRegistry registry, KafkaMonitor kafka, ScriptRunner servers, StoreSettings store) {
        this.gauges = new Gauges(registry);
        this.kafka = kafka;
        this.servers = servers;
        this.store = store;
    }

    void update() {
        kafka.retention().forEach((topic, kept) -> {
            Duration time = kept.time();
            if (time != null) {
                gauges.set(MetricFamily.TOPIC_RETENTION_SECONDS, Map.of("topic", topic), (double) time.toSeconds());
            }
        });
        try {
            shards = shards == null ? Shards.open(servers, store) : shards;
            gauges.set(
                    MetricFamily.BACKUP_AGE_SECONDS,
                    LastBackup.of(shards)
                            .map(taken -> Math.max(
                                    0, Duration.between(taken, Instant.now()).toMillis() / 1e3))
                            .orElse(Double.POSITIVE_INFINITY));
        } catch (TallyException unknown) {
            // The gauge is left out, and others tell of Redis.
        }
        gauges.endRound();
    }
}
