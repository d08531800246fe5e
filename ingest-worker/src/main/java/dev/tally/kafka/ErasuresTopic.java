package dev.tally.kafka;

import dev.tally.event.Erasures;
import dev.tally.fault.SettingException;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** {@code <name>.erasures}, which outlives Redis. Only an erasure makes it, so a store with none needs no right on it. */
public final class ErasuresTopic {
    /** Within Kafka's default for a record, so that a topic made by hand will do. */
    private static final int RECORD_BYTES = 20_000 * Erasures.ENTRY_BYTES;

    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final KafkaSettings settings;
    private final Admin admin;
    private final String topic;
    private Erasures known = Erasures.NONE;
    private String knownAsOf = "";

    ErasuresTopic(KafkaSettings settings, Admin admin) {
        this.settings = settings;
        this.admin = admin;
        topic = settings.erasuresTopic();
    }

    /** None for a user who may not read the topic, and who then goes by the store's copy. */
    synchronized Erasures read() {
        try {
            return describe().map(this::readIfChanged).orElse(Erasures.NONE);
        } catch (SettingException notAllowed) {
            return Erasures.NONE;
        }
    }

    private Optional<TopicDescription> describe() {
        var description = admin.describeTopics(List.of(topic)).allTopicNames();
        return KafkaFailures.awaitTopic(settings, description, "Read and Write on the topic " + topic)
                .map(found -> found.get(topic));
    }

    private Erasures readIfChanged(TopicDescription description) {
        TopicPartition partition = new TopicPartition(topic, 0);
        var latest = admin.listOffsets(Map.of(partition, OffsetSpec.latest())).partitionResult(partition);
        long end = KafkaFailures.await(settings, latest).offset();
        String asOf = description.topicId() + " " + end;
        if (!asOf.equals(knownAsOf)) {
            ByteArrayOutputStream entries = new ByteArrayOutputStream();
            BoundedConsumer.use(settings, Map.of(), TIMEOUT, consumer -> {
                Map<TopicPartition, Long> ends = Map.of(partition, end);
                consumer.readAll(consumer.starts(ends, last -> 0), ends, record -> {
                    if (record.value() != null && record.value().length % Erasures.ENTRY_BYTES == 0) {
                        entries.writeBytes(record.value());
                    }
                });
                return true;
            });
            known = Erasures.parse(entries.toByteArray()).orElseThrow();
            knownAsOf = asOf;
        }
        return known;
    }

    /** Makes the topic if need be. */
    public void add(Erasures erasures) {
        if (describe().isEmpty()) {
            new InternalTopics(settings, admin).create(topic);
        }
        byte[] entries = erasures.toBytes();
        Map<String, Object> config = settings.internalProducer();
        try (var producer = KafkaFailures.construct(
                settings, () -> new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()))) {
            for (int from = 0; from < entries.length; from += RECORD_BYTES) {
                byte[] part = Arrays.copyOfRange(entries, from, Math.min(entries.length, from + RECORD_BYTES));
                KafkaFailures.await(
                        settings,
                        producer.send(new ProducerRecord<>(topic, 0, null, part)),
                        "Write on the topic " + topic);
            }
        }
    }
}
