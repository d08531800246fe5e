package dev.tally.kafka;

import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;

/** How many replicas a topic gets that Tally makes. Kafka's own default is one, however large the cluster. */
public final class Replication {
    private static final int DEFAULT_FACTOR = 3;

    private Replication() {}

    /** Three, or one for each broker of a smaller cluster, unless the brokers' default is more. */
    public static short factorFor(String topic, KafkaSettings settings, Admin admin) {
        int brokers =
                KafkaFailures.await(settings, admin.describeCluster().nodes()).size();
        return (short) Math.max(Math.min(DEFAULT_FACTOR, brokers), brokersDefault(topic, admin));
    }

    // A dry run tells it without a right on the cluster. Whatever makes it fail, the real request will name.
    private static int brokersDefault(String topic, Admin admin) {
        return admin.createTopics(
                        List.of(new NewTopic(topic, Optional.of(1), Optional.empty())),
                        new CreateTopicsOptions().validateOnly(true))
                .replicationFactor(topic)
                .toCompletionStage()
                .exceptionally(unknown -> 1)
                .toCompletableFuture()
                .join();
    }
}
