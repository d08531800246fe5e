package dev.tally.benchmarks.peer;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Transaction;

/** The peers that are one poll loop. */
final class PlainConsumers {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);

    private PlainConsumers() {}

    static void pollOnly(PeerJob job) {
        try (Jedis redis = job.connect()) {
            long[] records = new long[1];
            drain(job, polled -> records[0] += polled.count(), () -> redis.set(Peer.POLLED_KEY, "" + records[0]));
        }
    }

    /** Sums in a hash map, and writes the sums in one MULTI. */
    static void textbook(PeerJob job) {
        try (Jedis redis = job.connect()) {
            PeerSums sums = new PeerSums();
            drain(job, counting(job, sums::add), () -> writeInOneMulti(sums, redis));
        }
    }

    static void writeInOneMulti(PeerSums sums, Jedis redis) {
        try (Transaction multi = redis.multi()) {
            sums.drainTo((counter, sum) -> multi.hincrBy(counter.key(), counter.entity(), sum));
            multi.exec();
        }
    }

    /** One HINCRBY an event, with one round trip a poll. */
    static void pipelined(PeerJob job) {
        try (Jedis redis = job.connect();
                Pipeline pipeline = redis.pipelined()) {
            var send = counting(job, (counter, count) -> pipeline.hincrBy(counter.key(), counter.entity(), count));
            drain(job, send.andThen(polled -> pipeline.sync()), () -> {});
        }
    }

    static void unpipelined(PeerJob job) {
        try (Jedis redis = job.connect()) {
            drain(
                    job,
                    counting(job, (counter, count) -> redis.hincrBy(counter.key(), counter.entity(), count)),
                    () -> {});
        }
    }

    static Consumer<ConsumerRecords<ByteBuffer, ByteBuffer>> counting(PeerJob job, ObjLongConsumer<PeerCounter> sink) {
        Counting counting = new Counting(job.workload());
        return polled -> {
            for (ConsumerRecord<ByteBuffer, ByteBuffer> record : polled) {
                counting.count(record.partition(), record.value(), sink);
            }
        };
    }

    /** Flushes and then commits at every flush delay, and at the topic's end. */
    private static void drain(PeerJob job, Consumer<ConsumerRecords<ByteBuffer, ByteBuffer>> handler, Runnable flush) {
        long unread = job.endOffsets().values().stream().mapToLong(end -> end).sum();
        Map<String, Object> config = job.kafka().groupMember();
        config.put("auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(config, new ByteBufferDeserializer(), new ByteBufferDeserializer())) {
            consumer.subscribe(List.of(job.topic()));
            long batchBegan = System.nanoTime();
            while (unread > 0) {
                ConsumerRecords<ByteBuffer, ByteBuffer> polled = consumer.poll(POLL_TIMEOUT);
                handler.accept(polled);
                unread -= polled.count();
                if (unread == 0 || System.nanoTime() - batchBegan >= PeerJob.FLUSH_DELAY.toNanos()) {
                    flush.run();
                    consumer.commitAsync();
                    batchBegan = System.nanoTime();
                }
            }
        }
    }
}
