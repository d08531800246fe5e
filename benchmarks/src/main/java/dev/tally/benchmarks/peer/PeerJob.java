package dev.tally.benchmarks.peer;

import dev.tally.benchmarks.workload.Workload;
import dev.tally.kafka.KafkaSettings;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import redis.clients.jedis.Jedis;

/**
 * What a peer is to drain, and where to.
 *
 * @param threads the parallelism of Flink and Kafka Streams
 * @param directory for checkpoints and state
 */
public record PeerJob(
        Workload workload, String brokers, String topic, String group, int redisPort, int threads, String directory)
        implements Serializable {

    /** The longest that a counted event may wait for its write. */
    static final Duration FLUSH_DELAY = Duration.ofSeconds(5);

    private static final int REDIS_TIMEOUT_MILLIS = 120_000;

    /** Tally's own consumer settings, so that no ratio comes from Kafka tuning. */
    KafkaSettings kafka() {
        return new KafkaSettings(brokers, group, List.of(topic), Map.of());
    }

    Jedis connect() {
        return new Jedis("127.0.0.1", redisPort, REDIS_TIMEOUT_MILLIS);
    }

    /** By partition, for those that hold records. */
    Map<Integer, Long> endOffsets() {
        try (var consumer =
                new KafkaConsumer<>(kafka().reader(), new ByteBufferDeserializer(), new ByteBufferDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            Map<Integer, Long> ends = new HashMap<>();
            consumer.endOffsets(partitions).forEach((partition, end) -> ends.put(partition.partition(), end));
            ends.values().removeIf(end -> end == 0);
            return ends;
        }
    }
}
