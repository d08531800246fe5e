package dev.tally.kafka;

import dev.tally.fault.SettingException;
import dev.tally.mapping.StoredMapping;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.StringSerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last record of {@code <name>.store}. A user who has no rights on that topic goes without. */
public record StoreDescriptorTopic(KafkaSettings settings, Admin admin) {
    private static final Logger LOG = LoggerFactory.getLogger(StoreDescriptorTopic.class);
    private static final String KEY = "tally-store";
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** The names of the headers that hold the mapping. */
    private static final String MAPPING = "mapping";

    private static final String TOPICS = "topics";

    private record Descriptor(String text, Optional<StoredMapping> mapping) {}

    Optional<String> read() {
        return lastIfAllowed().map(Descriptor::text);
    }

    public Optional<StoredMapping> mapping() {
        return lastIfAllowed().flatMap(Descriptor::mapping);
    }

    private Optional<Descriptor> lastIfAllowed() {
        try {
            return exists() ? last() : Optional.empty();
        } catch (SettingException notAllowed) {
            return Optional.empty();
        }
    }

    /** Writes only what has changed. Without a mapping, the stored one stays. */
    public void write(String text, Optional<StoredMapping> mapping) {
        try {
            Optional<Descriptor> last = Optional.empty();
            if (exists()) {
                last = last();
            } else {
                new InternalTopics(settings, admin).create(settings.storeTopic());
            }
            Descriptor wanted = new Descriptor(text, mapping.isPresent() ? mapping : last.flatMap(Descriptor::mapping));
            if (last.equals(Optional.of(wanted))) {
                return;
            }
            Map<String, Object> config = settings.internalProducer();
            try (var producer = KafkaFailures.construct(
                    settings, () -> new KafkaProducer<>(config, new StringSerializer(), new StringSerializer()))) {
                KafkaFailures.await(settings, producer.send(recordOf(wanted)));
            }

        } catch (SettingException notAllowed) {
            LOG.warn(
                    "The store's zone, start and mapping would be lost with Redis: allow Create, Read and Write on the topic {}. {}",
                    settings.storeTopic(),
                    notAllowed.getMessage());
        }
    }

    private ProducerRecord<String, String> recordOf(Descriptor descriptor) {
        ProducerRecord<String, String> record = new ProducerRecord<>(settings.storeTopic(), 0, KEY, descriptor.text());
        descriptor
                .mapping()
                .ifPresent(mapping -> record.headers()
                        .add(MAPPING, mapping.text().getBytes(StandardCharsets.UTF_8))
                        .add(TOPICS, String.join(" ", mapping.topics()).getBytes(StandardCharsets.UTF_8)));
        return record;
    }

    private static Optional<StoredMapping> mappingIn(Headers headers) {
        return header(headers, MAPPING)
                .flatMap(text ->
                        header(headers, TOPICS).map(topics -> new StoredMapping(text, List.of(topics.split(" ", -1)))));
    }

    private static Optional<String> header(Headers headers, String name) {
        return Optional.ofNullable(headers.lastHeader(name))
                .map(Header::value)
                .map(bytes -> new String(bytes, StandardCharsets.UTF_8));
    }

    private boolean exists() {
        var description = admin.describeTopics(List.of(settings.storeTopic())).allTopicNames();
        return KafkaFailures.awaitTopic(settings, description, "Read on the topic " + settings.storeTopic())
                .isPresent();
    }

    private Optional<Descriptor> last() {
        TopicPartition partition = new TopicPartition(settings.storeTopic(), 0);
        return BoundedConsumer.use(settings, Map.of(), TIMEOUT, consumer -> {
            AtomicReference<Optional<Descriptor>> last = new AtomicReference<>(Optional.empty());
            Map<TopicPartition, Long> ends = consumer.ends(List.of(partition));
            consumer.readAll(consumer.starts(ends, end -> 0), ends, record -> {
                if (!Arrays.equals(KEY.getBytes(StandardCharsets.UTF_8), record.key())) {
                    throw new SettingException("That topic holds records that are not Tally's");
                }
                last.set(Optional.ofNullable(record.value())
                        .map(text ->
                                new Descriptor(new String(text, StandardCharsets.UTF_8), mappingIn(record.headers()))));
            });
            return Objects.requireNonNull(last.get());
        });
    }
}
