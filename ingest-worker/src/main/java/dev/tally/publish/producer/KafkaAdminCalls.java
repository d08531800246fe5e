package dev.tally.publish.producer;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.Replication;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** What a short-lived command asks of Kafka. Unlike a worker, it gives up promptly. */
public final class KafkaAdminCalls {
    private static final Duration TOPIC_METADATA_TIMEOUT = Duration.ofSeconds(10);

    private final KafkaSettings settings;
    private final Admin admin;

    private KafkaAdminCalls(KafkaSettings settings, Admin admin) {
        this.settings = settings;
        this.admin = admin;
    }

    /** Runs the work, turning any failure of Kafka's into one line. */
    public static <T> T use(KafkaSettings settings, Function<KafkaAdminCalls, T> work) {
        try (Admin admin = KafkaFailures.construct(settings, () -> Admin.create(settings.admin()))) {
            return work.apply(new KafkaAdminCalls(settings, admin));
        } catch (KafkaException e) {
            throw explain(e, settings);
        }
    }

    static KafkaException rootCause(KafkaException failure) {
        return failure.getCause() instanceof KafkaException inner ? rootCause(inner) : failure;
    }

    private static TallyException explain(KafkaException failure, KafkaSettings settings) {
        KafkaException cause = rootCause(failure);
        if (cause instanceof ProducerFencedException || cause instanceof InvalidProducerEpochException) {
            return new TallyException(
                    "another run of this command took over, or this one stalled; nothing is sent twice"
                            + " if you run it again",
                    failure);
        }
        return KafkaFailures.explain(settings, cause);
    }

    public Optional<TopicDescription> describe(String topic) {
        try {
            return Optional.ofNullable(
                    await(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic));
        } catch (UnknownTopicOrPartitionException e) {
            return Optional.empty();
        }
    }

    public TopicDescription describeOrCreate(String topic, int partitions, Map<String, String> config) {
        Optional<TopicDescription> found = describe(topic);
        boolean isNew = found.isEmpty();
        if (isNew) {
            try {
                await(admin.createTopics(
                                List.of(new NewTopic(topic, partitions, Replication.factorFor(topic, settings, admin))
                                        .configs(config)))
                        .all());
            } catch (TopicExistsException e) {
                // Another command was quicker.
            }
        }
        // Brokers learn of a new topic a moment after the controller has made it.
        for (long start = System.nanoTime();
                found.isEmpty() && System.nanoTime() - start < TOPIC_METADATA_TIMEOUT.toNanos(); ) {
            found = describe(topic);
        }
        TopicDescription description = found.orElseThrow(
                () -> new UnavailableException("the topic " + topic + " was made but does not appear"));
        if (isNew) {
            // This waits for the leaders. An idempotent producer that comes before them can stall until its records
            // expire.
            await(admin.listOffsets(description.partitions().stream()
                            .collect(Collectors.toMap(
                                    each -> new TopicPartition(topic, each.partition()), each -> OffsetSpec.latest())))
                    .all());
        }
        return description;
    }

    /** Refuses a topic unfit for events, and returns its max.message.bytes. Without DescribeConfigs, any topic passes. */
    public long checkEventTopic(String topic) {
        Optional<Config> config = config(topic);
        if (config.map(all -> all.get(TopicConfig.CLEANUP_POLICY_CONFIG))
                .filter(policy -> policy.value().contains(TopicConfig.CLEANUP_POLICY_COMPACT))
                .isPresent()) {
            throw new SettingException("the topic " + topic + " is compacted, which would drop events before they are"
                    + " counted: use another, or set its cleanup.policy to delete");
        }
        return config.map(all -> all.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG))
                .map(maxBytes -> Long.parseLong(maxBytes.value()))
                .orElse(Long.MAX_VALUE);
    }

    private Optional<Config> config(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try {
            return Optional.ofNullable(
                    await(admin.describeConfigs(List.of(resource)).all()).get(resource));
        } catch (AuthorizationException | UnknownTopicOrPartitionException e) {
            return Optional.empty();
        }
    }

    public Admin client() {
        return admin;
    }

    public TopicReader reader() {
        return new TopicReader(settings, admin);
    }

    private static <T> T await(KafkaFuture<T> future) {
        try {
            return future.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        }
    }
}
