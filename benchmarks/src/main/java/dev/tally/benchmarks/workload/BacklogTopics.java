package dev.tally.benchmarks.workload;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.kafka.KafkaSettings;
import dev.tally.local.LocalKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Fills each topic once. A note in the directory marks it as complete and says what it should count. */
public record BacklogTopics(LocalKafka kafka, Path directory, LocalDate day) {
    public record Backlog(String topic, long records, long events, Checksum.Value counts) {}

    private static final int CHUNK_RECORDS = 10_000;
    private static final int CHUNKS_AHEAD = 3;
    private static final Map<String, Object> LARGE_BATCHES =
            Map.of("batch.size", 256 << 10, "buffer.memory", 256L << 20);
    private static final ObjectMapper JSON = new ObjectMapper();

    public Backlog backlog(Workload workload, long events, int partitions)
            throws IOException, ExecutionException, InterruptedException {
        String label = workload.input() + "-" + events + "-" + partitions + "-" + day;
        Path note = directory.resolve(label + ".json");
        if (!Files.exists(note)) {
            System.err.println("Generating " + label);
            long records = events / workload.eventsPerRecord();
            String topic = create(workload.input().toString(), partitions);
            Checksum.Value counts = fill(new WorkloadRecords(workload.input(), topic, records, day));
            JSON.writeValue(note.toFile(), new Backlog(topic, records, records * workload.eventsPerRecord(), counts));
        }
        return JSON.readValue(note.toFile(), Backlog.class);
    }

    /** Makes an empty topic under a new name, as an interrupted call may have left half of one behind. */
    public String create(String prefix, int partitions) {
        String name = uniqueName(prefix);
        // This waits for the leaders. A producer that starts before them can stall until its records expire.
        kafka.createTopic(name, partitions, Map.of("retention.ms", "-1"));
        return name;
    }

    public static String uniqueName(String prefix) {
        return prefix + "-" + Long.toString(System.currentTimeMillis(), Character.MAX_RADIX);
    }

    public KafkaProducer<byte[], byte[]> producer() {
        return producer(Map.of());
    }

    private KafkaProducer<byte[], byte[]> producer(Map<String, Object> overrides) {
        Map<String, Object> config = settings().producer();
        config.putAll(overrides);
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    private KafkaSettings settings() {
        return new KafkaSettings(kafka.address(), "generator", List.of(), Map.of());
    }

    private Checksum.Value fill(WorkloadRecords traffic) throws IOException {
        Checksum.Value counts = new Checksum().value();
        AtomicReference<Exception> failure = new AtomicReference<>();
        Callback noteFailure = (sent, e) -> {
            if (e != null) {
                failure.set(e);
            }
        };
        try (KafkaProducer<byte[], byte[]> producer = producer(LARGE_BATCHES)) {
            Queue<CompletableFuture<WorkloadRecords.Chunk>> ahead = new ArrayDeque<>();
            for (long next = 0; next < traffic.records() || !ahead.isEmpty(); ) {
                for (; next < traffic.records() && ahead.size() < CHUNKS_AHEAD; next += CHUNK_RECORDS) {
                    long first = next;
                    ahead.add(CompletableFuture.supplyAsync(() -> traffic.chunk(first, CHUNK_RECORDS)));
                }
                WorkloadRecords.Chunk chunk = ahead.remove().join();
                for (ProducerRecord<byte[], byte[]> record : chunk.records()) {
                    var unused = producer.send(record, noteFailure);
                }
                counts = counts.plus(chunk.counts());
            }
        }
        if (failure.get() != null) {
            throw new IOException("Could not fill " + traffic.topic(), failure.get());
        }
        return counts;
    }
}
