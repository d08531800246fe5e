package dev.tally.kafka;

import dev.tally.fault.SettingException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * When Kafka deletes a topic's records.
 *
 * @param time null if never for their age
 * @param bySize whether the oldest go once a partition reaches some size
 */
public record TopicRetention(@Nullable Duration time, boolean bySize, boolean compacted) {
    /** For each of the site's topics whose configuration this client may read. */
    public static Map<String, TopicRetention> ofTopics(KafkaSettings settings, Admin admin) {
        List<ConfigResource> topics = settings.topics().stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        Map<String, TopicRetention> found = new HashMap<>();
        admin.describeConfigs(topics).values().forEach((topic, config) -> {
            try {
                found.put(topic.name(), of(KafkaFailures.await(settings, config)));
            } catch (SettingException notAllowed) {
                // Counting needs no right to describe configurations.
            }
        });
        return found;
    }

    private static TopicRetention of(Config config) {
        String policy = value(config, TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
        boolean deletes = policy.contains(TopicConfig.CLEANUP_POLICY_DELETE);
        long millis = Long.parseLong(value(config, TopicConfig.RETENTION_MS_CONFIG, "-1"));
        long bytes = Long.parseLong(value(config, TopicConfig.RETENTION_BYTES_CONFIG, "-1"));
        return new TopicRetention(
                deletes && millis >= 0 ? Duration.ofMillis(millis) : null,
                deletes && bytes >= 0,
                policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT));
    }

    private static String value(Config config, String key, String otherwise) {
        ConfigEntry entry = config.get(key);
        return entry == null || entry.value() == null ? otherwise : entry.value();
    }
}
