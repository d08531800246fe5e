package dev.tally.kafka;

import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Makes the topics that are the store's own, which keep their records for ever. */
record InternalTopics(KafkaSettings settings, Admin admin) {
    /** Well above Kafka's default for a record, and the most that managed services commonly allow. */
    static final int MAX_RECORD_BYTES = 8 * 1024 * 1024;

    void create(String topic) {
        short replicas = (short) Math.max(replicasOfTheSitesTopic(), Replication.factorFor(topic, settings, admin));
        NewTopic wanted = new NewTopic(topic, 1, replicas)
                .configs(Map.of(
                        "cleanup.policy", "delete",
                        "retention.ms", "-1",
                        "retention.bytes", "-1",
                        "max.message.bytes", String.valueOf(MAX_RECORD_BYTES)));
        try {
            KafkaFailures.await(settings, admin.createTopics(List.of(wanted)).all());
        } catch (SettingException e) {
            throw cannotCreate(topic, e);
        } catch (UnavailableException e) {
            if (e.getCause() instanceof PolicyViolationException
                    || e.getCause() instanceof InvalidConfigurationException) {
                throw cannotCreate(topic, e);
            }
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
    }

    // Every partition is needed for a resume, so these must be no easier to lose than the site's.
    private short replicasOfTheSitesTopic() {
        return (short)
                KafkaFailures.await(
                                settings,
                                admin.describeTopics(settings.topics()).allTopicNames())
                        .values()
                        .stream()
                        .mapToInt(topic -> topic.partitions().get(0).replicas().size())
                        .max()
                        .orElse(1);
    }

    private static SettingException cannotCreate(String topic, RuntimeException cause) {
        return new SettingException(
                "Cannot make the topic " + topic + "; allow Create on it, or make it yourself with retention.ms=-1. "
                        + cause.getMessage(),
                cause);
    }
}
