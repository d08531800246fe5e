package dev.tally.kafka;

import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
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
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last record of {@code <name>.store}. A user who has no rights on that topic goes without. */
public record StoreNote(KafkaSettings settings, Admin admin) {
    private static final Logger LOG = LoggerFactory.getLogger(StoreNote.class);
    private static final String KEY = "tally-store";
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    Optional<String> read() {
        try {
            return exists() ? last() : Optional.empty();
        } catch (SettingException notAllowed) {
            return Optional.empty();
        }
    }

    /** Returns whether Kafka holds the text now. */
    public boolean keep(String text) {
        try {
            if (!exists()) {
                new OwnTopics(settings, admin).create(settings.storeTopic());
            } else if (last().equals(Optional.of(text))) {
                return true;
            }
            try (var producer = KafkaFailures.construct(
                    settings,
                    () -> new KafkaProducer<>(settings.producer(), new StringSerializer(), new StringSerializer()))) {
                KafkaFailures.await(settings, producer.send(new ProducerRecord<>(settings.storeTopic(), 0, KEY, text)));
            }
            return true;
        } catch (SettingException notAllowed) {
            LOG.warn(
                    "The store's zone and start would be lost with Redis: allow Create, Read and Write on the topic {}. {}",
                    settings.storeTopic(),
                    notAllowed.getMessage());
            return false;
        }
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

    private Optional<String> last() {
        TopicPartition partition = new TopicPartition(settings.storeTopic(), 0);
        Map<String, Object> config = settings.sideReader();
        KafkaConsumer<String, String> reader = KafkaFailures.construct(
                settings, () -> new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer()));
        try {
            reader.assign(List.of(partition));
            reader.seekToBeginning(List.of(partition));
            long end = reader.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
            Instant deadline = Instant.now().plus(PATIENCE);
            Optional<String> last = Optional.empty();
            while (reader.position(partition) < end) {
                if (Instant.now().isAfter(deadline)) {
                    throw new UnavailableException("Kafka does not deliver " + partition);
                }
                for (ConsumerRecord<String, String> record : reader.poll(Duration.ofMillis(100))) {
                    if (!KEY.equals(record.key())) {
                        throw new SettingException("That topic holds records that are not Tally's");
                    }
                    last = Optional.ofNullable(record.value());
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
