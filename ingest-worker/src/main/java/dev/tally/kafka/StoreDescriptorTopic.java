package dev.tally.kafka;

import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.mapping.StoredMapping;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last record of {@code <name>.store}. A user who has no rights on that topic goes without. */
public record StoreDescriptorTopic(KafkaSettings settings, Admin admin) {
    private static final Logger LOG = LoggerFactory.getLogger(StoreDescriptorTopic.class);
    private static final String KEY = "tally-store";
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** In headers, which earlier releases pass over. */
    private static final String MAPPING = "mapping";

    private static final String TOPICS = "topics";

    private record Note(String text, Optional<StoredMapping> mapping) {}

    Optional<String> read() {
        return lastIfAllowed().map(Note::text);
    }

    public Optional<StoredMapping> mapping() {
        return lastIfAllowed().flatMap(Note::mapping);
    }

    private Optional<Note> lastIfAllowed() {
        try {
            return exists() ? last() : Optional.empty();
        } catch (SettingException notAllowed) {
            return Optional.empty();
        }
    }

    /** Leaves the mapping as it is. */
    public boolean keep(String text) {
        return keep(text, Optional.empty());
    }

    /** Returns whether Kafka holds them now. */
    public boolean keep(String text, Optional<StoredMapping> mapping) {
        try {
            Optional<Note> last = Optional.empty();
            if (exists()) {
                last = last();
            } else {
                new InternalTopics(settings, admin).create(settings.storeTopic());
            }
            Note wanted = new Note(text, mapping.isPresent() ? mapping : last.flatMap(Note::mapping));
            if (last.equals(Optional.of(wanted))) {
                return true;
            }
            Map<String, Object> config = settings.producer();
            config.putIfAbsent("max.request.size", InternalTopics.MAX_RECORD_BYTES);
            try (var producer = KafkaFailures.construct(
                    settings, () -> new KafkaProducer<>(config, new StringSerializer(), new StringSerializer()))) {
                KafkaFailures.await(settings, producer.send(recordOf(wanted)));
            }
            return true;
        } catch (SettingException notAllowed) {
            LOG.warn(
                    "The store's zone, start and mapping would be lost with Redis: allow Create, Read and Write on the topic {}. {}",
                    settings.storeTopic(),
                    notAllowed.getMessage());
            return false;
        }
    }

    private ProducerRecord<String, String> recordOf(Note note) {
        ProducerRecord<String, String> record = new ProducerRecord<>(settings.storeTopic(), 0, KEY, note.text());
        note.mapping()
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
        try {
            KafkaFailures.await(
                    settings,
                    admin.describeTopics(List.of(settings.storeTopic())).allTopicNames());
            return true;
        } catch (UnavailableException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return false;
            }
            throw e;
        }
    }

    private Optional<Note> last() {
        TopicPartition partition = new TopicPartition(settings.storeTopic(), 0);
        Map<String, Object> config = settings.sideReader();
        KafkaConsumer<String, String> reader = KafkaFailures.construct(
                settings, () -> new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer()));
        try {
            reader.assign(List.of(partition));
            reader.seekToBeginning(List.of(partition));
            long end = reader.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
            Instant deadline = Instant.now().plus(PATIENCE);
            Optional<Note> last = Optional.empty();
            while (reader.position(partition) < end) {
                if (Instant.now().isAfter(deadline)) {
                    throw new UnavailableException("Kafka does not deliver " + partition);
                }
                for (ConsumerRecord<String, String> record : reader.poll(Duration.ofMillis(100))) {
                    if (!KEY.equals(record.key())) {
                        throw new SettingException("That topic holds records that are not Tally's");
                    }
                    last = Optional.ofNullable(record.value()).map(text -> new Note(text, mappingIn(record.headers())));
                }
            }
            return last;
        } catch (KafkaException e) {
            throw KafkaFailures.explain(settings, e);
        } finally {
            reader.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
