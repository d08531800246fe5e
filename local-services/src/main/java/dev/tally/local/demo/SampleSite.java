package dev.tally.local.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A made-up listings site that sends JSON events, and keeps its own count of them. */
final class SampleSite implements AutoCloseable {
    static final String TOPIC = "events";

    private static final int LISTINGS = 1_000;

    private final SplittableRandom random = new SplittableRandom();
    private final Map<String, Long> counts = new HashMap<>();
    private final KafkaProducer<byte[], byte[]> producer;
    private long sent;

    SampleSite(String brokers) {
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", brokers), new ByteArraySerializer(), new ByteArraySerializer());
    }

    void send(int events, Instant time) {
        for (int i = 0; i < events; i++) {
            String listing = Integer.toString(1 + (int) (LISTINGS * Math.pow(random.nextDouble(), 3)));
            int percent = random.nextInt(100);
            String event = percent < 75 ? "impression" : percent < 95 ? "view" : "phone";
            String json = "{\"entity\": \"%s\", \"event\": \"%s\", \"time\": \"%s\"}".formatted(listing, event, time);
            var unused = producer.send(new ProducerRecord<>(TOPIC, listing.getBytes(UTF_8), json.getBytes(UTF_8)));
            String day = LocalDate.ofInstant(time, ZoneOffset.UTC).toString();
            counts.merge(String.join(",", "entity", listing, event, day), 1L, Long::sum);
        }
        producer.flush();
        sent += events;
    }

    long sent() {
        return sent;
    }

    /** The lines that {@code export --format csv} should print below its header. */
    Set<String> expectedRows() {
        return counts.entrySet().stream()
                .map(counter -> counter.getKey() + "," + counter.getValue())
                .collect(Collectors.toSet());
    }

    @Override
    public void close() {
        producer.close();
    }
}
