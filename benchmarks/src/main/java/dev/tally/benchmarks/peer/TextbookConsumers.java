package dev.tally.benchmarks.peer;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import redis.clients.jedis.Jedis;

/** Textbook consumers that follow a topic until closed, a thread each, and flush as often as a caught-up Tally. */
public final class TextbookConsumers implements AutoCloseable {
    private static final long FLUSH_INTERVAL_NANOS = Duration.ofMillis(100).toNanos();

    private final AtomicLong flushedRecords = new AtomicLong();
    private final List<CompletableFuture<Void>> consumers;
    private volatile boolean closed;

    public TextbookConsumers(PeerJob job, int partitions) {
        consumers = IntStream.range(0, job.threads())
                .mapToObj(thread -> IntStream.range(0, partitions)
                        .filter(partition -> partition % job.threads() == thread)
                        .mapToObj(partition -> new TopicPartition(job.topic(), partition))
                        .toList())
                .filter(assignment -> !assignment.isEmpty())
                .map(assignment -> CompletableFuture.runAsync(
                        () -> consume(job, assignment), task -> new Thread(task, "textbook").start()))
                .toList();
    }

    /** Throws what a consumer has failed with. */
    public long flushedRecords() {
        consumers.forEach(consumer -> consumer.getNow(null));
        return flushedRecords.get();
    }

    private void consume(PeerJob job, List<TopicPartition> assignment) {
        Map<String, Object> config = job.kafka().groupMember();
        config.put("auto.offset.reset", "earliest");
        PeerSums sums = new PeerSums();
        var count = PlainConsumers.counting(job, sums::add);
        try (Jedis redis = job.connect();
                var consumer =
                        new KafkaConsumer<>(config, new ByteBufferDeserializer(), new ByteBufferDeserializer())) {
            consumer.assign(assignment);
            long flushAt = System.nanoTime();
            while (!closed) {
                flushAt = Math.max(flushAt + FLUSH_INTERVAL_NANOS, System.nanoTime());
                long records = 0;
                do {
                    // The client rounds a timeout down to milliseconds, and would spin through the last one.
                    var polled = consumer.poll(Duration.ofNanos(Math.max(0, flushAt - System.nanoTime()))
                            .plusMillis(1));
                    count.accept(polled);
                    records += polled.count();
                } while (System.nanoTime() < flushAt);
                if (records > 0) {
                    PlainConsumers.writeInOneMulti(sums, redis);
                    consumer.commitAsync();
                    flushedRecords.addAndGet(records);
                }
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        consumers.forEach(CompletableFuture::join);
    }
}
