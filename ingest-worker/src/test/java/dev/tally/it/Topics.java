package dev.tally.it;

import dev.tally.local.LocalKafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Plain Kafka clients, as a site would use them. */
public final class Topics {
    private Topics() {}

    public static KafkaProducer<byte[], byte[]> producer(LocalKafka kafka, Map<String, Object> extra) {
        Map<String, Object> config = new HashMap<>(Map.of(
                "bootstrap.servers",
                kafka.address(),
                "enable.metrics.push",
                false,
                "linger.ms",
                0,
                "retry.backoff.ms",
                20,
                "batch.size",
                64 * 1024));
        config.putAll(extra);
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Returns once Kafka has them all. */
    public static List<RecordMetadata> send(
            KafkaProducer<byte[], byte[]> producer, List<ProducerRecord<byte[], byte[]>> records) {
        List<RecordMetadata> sent = new ArrayList<>();
        try {
            for (Future<RecordMetadata> reply :
                    records.stream().map(producer::send).toList()) {
                sent.add(reply.get());
            }
        } catch (InterruptedException | ExecutionException e) {
            throw new AssertionError("Kafka did not take a record", e);
        }
        return sent;
    }

    /** Passes on every committed record that the topic now holds. */
    public static void read(LocalKafka kafka, String topic, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                kafka.address(),
                "enable.metrics.push",
                false,
                "fetch.max.wait.ms",
                20,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest");
        try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(50)).forEach(action);
            }
        }
    }

    public static Collection<MemberDescription> members(Admin admin, String group) {
        return get(admin.describeConsumerGroups(List.of(group)).all())
                .get(group)
                .members();
    }

    public static <T> T get(KafkaFuture<T> reply) {
        return reply.toCompletionStage().toCompletableFuture().join();
    }
}
