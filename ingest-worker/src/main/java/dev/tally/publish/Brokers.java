package dev.tally.publish;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** What a short-lived command asks of Kafka. Unlike a worker, it gives up promptly. */
final class Brokers {
    private static final Duration POLL = Duration.ofMillis(100);
    /** Longer than a dead producer's transaction stays open by default. */
    private static final Duration STALL = Duration.ofSeconds(90);

    private static final Duration TOPIC_APPEARS = Duration.ofSeconds(10);

    private final KafkaSettings settings;
    private final Admin admin;

    private Brokers(KafkaSettings settings, Admin admin) {
        this.settings = settings;
        this.admin = admin;
    }

    /** Runs the work, turning any failure of Kafka's into one line. */
    static <T> T use(KafkaSettings settings, Function<Brokers, T> work) {
        try (Admin admin = Admin.create(settings.admin())) {
            return work.apply(new Brokers(settings, admin));
        } catch (KafkaException e) {
            throw explain(e, settings);
        }
    }

    private static TallyException explain(KafkaException failure, KafkaSettings settings) {
        Throwable cause = failure;
        while (cause.getCause() instanceof KafkaException inner) {
            cause = inner;
        }
        if (cause instanceof ProducerFencedException || cause instanceof InvalidProducerEpochException) {
            return new TallyException(
                    "another run of this command took over, or this one stalled; nothing is sent twice"
                            + " if you run it again",
                    failure);
        }
        if (cause instanceof TimeoutException) {
            return new UnavailableException("Kafka at " + settings + " does not answer: check --kafka", failure);
        }
        String line = "Kafka at " + settings + ": " + cause.getMessage();
        return cause instanceof ConfigException
                ? new SettingException(line, failure)
                : new TallyException(line, failure);
    }

    Optional<TopicDescription> describe(String topic) {
        try {
            return Optional.ofNullable(
                    await(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic));
        } catch (UnknownTopicOrPartitionException e) {
            return Optional.empty();
        }
    }

    TopicDescription describeOrCreate(String topic, int partitions, Map<String, String> config) {
        Optional<TopicDescription> found = describe(topic);
        if (found.isEmpty()) {
            try {
                await(admin.createTopics(
                                List.of(new NewTopic(topic, Optional.of(partitions), Optional.empty()).configs(config)))
                        .all());
            } catch (TopicExistsException e) {
                // Another command was quicker.
            }
        }
        // Brokers learn of a new topic a moment after the controller has made it.
        for (long start = System.nanoTime(); found.isEmpty() && System.nanoTime() - start < TOPIC_APPEARS.toNanos(); ) {
            found = describe(topic);
        }
        return found.orElseThrow(
                () -> new UnavailableException("the topic " + topic + " was made but does not appear"));
    }

    Optional<Config> config(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try {
            return Optional.ofNullable(
                    await(admin.describeConfigs(List.of(resource)).all()).get(resource));
        } catch (AuthorizationException | UnknownTopicOrPartitionException e) {
            return Optional.empty();
        }
    }

    /**
     * Hands over every committed record that the topic holds now. It waits for open transactions, as one of them would
     * otherwise hide the committed records behind it.
     */
    void scan(TopicDescription topic, Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        try (KafkaConsumer<byte[], byte[]> consumer = open(topic)) {
            Map<TopicPartition, OffsetSpec> latest =
                    consumer.assignment().stream().collect(Collectors.toMap(p -> p, p -> OffsetSpec.latest()));
            Map<TopicPartition, Long> ends = new HashMap<>();
            await(admin.listOffsets(latest).all()).forEach((partition, end) -> ends.put(partition, end.offset()));
            consumer.seekToBeginning(ends.keySet());
            readUpTo(ends, consumer, visitor);
        }
    }

    /** Hands over about the last {@code records} committed records of each partition. */
    void scanLatest(TopicDescription topic, int records, Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        try (KafkaConsumer<byte[], byte[]> consumer = open(topic)) {
            Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(consumer.assignment()));
            // A transaction's marker takes an offset too.
            consumer.beginningOffsets(ends.keySet())
                    .forEach((partition, first) ->
                            consumer.seek(partition, Math.max(first, ends.getOrDefault(partition, 0L) - 2L * records)));
            readUpTo(ends, consumer, visitor);
        }
    }

    private KafkaConsumer<byte[], byte[]> open(TopicDescription topic) {
        Map<String, Object> config = settings.reader();
        // Closing waits for the last fetch.
        config.putIfAbsent("fetch.max.wait.ms", 50);
        var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.assign(topic.partitions().stream()
                .map(partition -> new TopicPartition(topic.name(), partition.partition()))
                .toList());
        return consumer;
    }

    private static void readUpTo(
            Map<TopicPartition, Long> ends,
            KafkaConsumer<byte[], byte[]> consumer,
            Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        long lastProgress = System.nanoTime();
        while (true) {
            List<TopicPartition> done = ends.keySet().stream()
                    .filter(partition -> consumer.position(partition) >= ends.getOrDefault(partition, 0L))
                    .toList();
            consumer.pause(done);
            done.forEach(ends::remove);
            if (ends.isEmpty()) {
                return;
            }
            if (System.nanoTime() - lastProgress > STALL.toNanos()) {
                throw new UnavailableException("Kafka does not deliver the end of " + ends.keySet());
            }
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (record.offset() < ends.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)) {
                    visitor.accept(record);
                    lastProgress = System.nanoTime();
                }
            }
        }
    }

    private static <T> T await(KafkaFuture<T> future) {
        try {
            return future.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        }
    }
}
