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

/** The newest backup's age, and the topics' retention, which that age must not exceed. */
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
        kafka.retention().forEach((topic, retention) -> {
            Duration time = retention.time();
            if (time != null) {
                gauges.set(MetricFamily.TOPIC_RETENTION_SECONDS, Map.of("topic", topic), (double) time.toSeconds());
            }
        });
        try {
            shards = shards == null ? Shards.open(servers, store) : shards;
            gauges.set(
                    MetricFamily.BACKUP_AGE_SECONDS,
                    LastBackup.of(shards)
                            .map(backupTime -> Math.max(
                                    0,
                                    Duration.between(backupTime, Instant.now()).toMillis() / 1e3))
                            .orElse(Double.POSITIVE_INFINITY));
        } catch (TallyException unknown) {
            // The gauge is left out, and redis_up reports the outage.
        }
        gauges.removeUnset();
    }
}
