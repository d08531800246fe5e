package dev.tally.local.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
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

    private static final int LISTINGS = 50;
    private static final int HISTORY_DAYS = 365;
    private static final int EVENTS_A_DAY = 6_000_000;
    private static final double VIEW = 0.2;
    private static final double PHONE = 0.05;
    private static final Map<String, Double> SHARES =
            Map.of("impression", 1 - VIEW - PHONE, "view", VIEW, "phone", PHONE);

    private final SplittableRandom random = new SplittableRandom();
    private final Map<String, Long> counts = new HashMap<>();
    private final KafkaProducer<byte[], byte[]> producer;
    private long sent;

    SampleSite(String brokers) {
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", brokers), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Sends the year up to now as one record for each listing, event and day, with a count. */
    void sendHistory(Instant now) {
        for (int daysAgo = HISTORY_DAYS; daysAgo >= 0; daysAgo--) {
            ZonedDateTime time = now.atZone(ZoneOffset.UTC).minusDays(daysAgo);
            double partOfDay = daysAgo > 0 ? 1 : time.toLocalTime().toSecondOfDay() / 86_400.0;
            double season = 1 + 0.2 * Math.sin(2 * Math.PI * time.getDayOfYear() / 365) - 0.3 * daysAgo / HISTORY_DAYS;
            double weekend = time.getDayOfWeek().compareTo(DayOfWeek.FRIDAY) > 0 ? 1.15 : 1;
            double volume = EVENTS_A_DAY * partOfDay * season * weekend;
            for (int listing = 1; listing <= LISTINGS; listing++) {
                double popularity = Math.sqrt((double) listing / LISTINGS) - Math.sqrt((listing - 1.0) / LISTINGS);
                for (Map.Entry<String, Double> event : SHARES.entrySet()) {
                    double count = volume * popularity * event.getValue() * random.nextDouble(0.9, 1.1);
                    send(listing, event.getKey(), time.toInstant(), 1 + (long) count);
                }
            }
        }
        producer.flush();
    }

    void send(int events, Instant time) {
        for (int i = 0; i < events; i++) {
            double draw = random.nextDouble();
            String event = draw < PHONE ? "phone" : draw < PHONE + VIEW ? "view" : "impression";
            send(1 + (int) (LISTINGS * Math.pow(random.nextDouble(), 2)), event, time, 1);
        }
        producer.flush();
    }

    /** Gives the dashboard a reject to show. */
    void sendBadRecord() {
        var unused = producer.send(new ProducerRecord<>(TOPIC, "{\"event\": \"view\"}".getBytes(UTF_8)));
    }

    private void send(int listing, String event, Instant time, long count) {
        String id = Integer.toString(listing);
        String json = "{\"entity\": \"%s\", \"event\": \"%s\", \"time\": \"%s\", \"count\": %s}"
                .formatted(id, event, time, count);
        var unused = producer.send(new ProducerRecord<>(TOPIC, id.getBytes(UTF_8), json.getBytes(UTF_8)));
        String day = LocalDate.ofInstant(time, ZoneOffset.UTC).toString();
        counts.merge(String.join(",", "entity", id, event, day), count, Long::sum);
        sent++;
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
