package dev.tally.local.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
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
    static final String CONFIGURATION = """
            topics:
              events:
                split: {device: [mobile, desktop]}
                uniques: [phone]
            """;

    private static final String RECORD = """
            {"entity": "%s", "event": "%s", "time": "%s", "count": %s, "visitor": "v%s", "props": {"device": "%s"}}""";
    private static final int LISTINGS = 50;
    private static final int HISTORY_DAYS = 365;
    private static final int EVENTS_A_DAY = 6_000_000;
    private static final int VISITORS = 60_000;
    private static final double MOBILE = 0.6;
    private static final double VIEW = 0.2;
    /** Rare, so that each one of the year can be sent with its visitor. */
    private static final double PHONE = 0.000_05;

    private static final Map<String, Double> SUMMED = Map.of("impression", 1 - VIEW - PHONE, "view", VIEW);

    private final SplittableRandom random = new SplittableRandom();
    private final Map<String, Long> counts = new HashMap<>();
    private final Map<String, Long> views = new HashMap<>();
    private final BitSet callers = new BitSet();
    private final KafkaProducer<byte[], byte[]> producer;
    private long sent;

    SampleSite(String brokers) {
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", brokers), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Sends the year up to now. Impressions and views go as one record for each listing, device and day. */
    void sendHistory(Instant now) {
        for (int daysAgo = HISTORY_DAYS; daysAgo >= 0; daysAgo--) {
            ZonedDateTime time = now.atZone(ZoneOffset.UTC).minusDays(daysAgo);
            double partOfDay = daysAgo > 0 ? 1 : time.toLocalTime().toSecondOfDay() / 86_400.0;
            double season = 1 + 0.2 * Math.sin(2 * Math.PI * time.getDayOfYear() / 365) - 0.3 * daysAgo / HISTORY_DAYS;
            boolean weekend = time.getDayOfWeek().compareTo(DayOfWeek.FRIDAY) > 0;
            double volume = EVENTS_A_DAY * partOfDay * season * (weekend ? 1.15 : 1);
            double mobile = MOBILE + (weekend ? 0.08 : 0);
            for (int listing = 1; listing <= LISTINGS; listing++) {
                double popularity = Math.sqrt((double) listing / LISTINGS) - Math.sqrt((listing - 1.0) / LISTINGS);
                for (Map.Entry<String, Double> event : SUMMED.entrySet()) {
                    double count = volume * popularity * event.getValue() * random.nextDouble(0.9, 1.1);
                    send(listing, event.getKey(), "mobile", time.toInstant(), 1 + (long) (count * mobile));
                    send(listing, event.getKey(), "desktop", time.toInstant(), 1 + (long) (count * (1 - mobile)));
                }
            }
            for (int call = 0; call < volume * PHONE; call++) {
                sendOne("phone", time.toInstant());
            }
        }
        producer.flush();
    }

    void send(int events, Instant time) {
        for (int i = 0; i < events; i++) {
            double draw = random.nextDouble();
            sendOne(draw < PHONE ? "phone" : draw < PHONE + VIEW ? "view" : "impression", time);
        }
        producer.flush();
    }

    /** Gives the dashboard a reject to show. */
    void sendBadRecord() {
        var unused = producer.send(new ProducerRecord<>(TOPIC, "{\"event\": \"view\"}".getBytes(UTF_8)));
    }

    private void sendOne(String event, Instant time) {
        String device = random.nextDouble() < MOBILE ? "mobile" : "desktop";
        send(1 + (int) (LISTINGS * Math.pow(random.nextDouble(), 2)), event, device, time, 1);
    }

    private void send(int listing, String event, String device, Instant time, long count) {
        String id = Integer.toString(listing);
        int visitor = random.nextInt(VISITORS);
        String json = RECORD.formatted(id, event, time, count, visitor, device);
        var unused = producer.send(new ProducerRecord<>(TOPIC, id.getBytes(UTF_8), json.getBytes(UTF_8)));
        String day = LocalDate.ofInstant(time, ZoneOffset.UTC).toString();
        counts.merge(String.join(",", "entity", id, event, device, day), count, Long::sum);
        if (event.equals("view")) {
            views.merge(id, count, Long::sum);
        } else if (event.equals("phone")) {
            callers.set(visitor);
        }
        sent++;
    }

    /** The distinct visitors of all phone events. */
    int callers() {
        return callers.cardinality();
    }

    /** Each listing and its views, with a comma between, the most viewed first. */
    List<String> mostViewed() {
        return views.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .map(listing -> listing.getKey() + "," + listing.getValue())
                .toList();
    }

    long sent() {
        return sent;
    }

    /** The lines that {@code export --by device --format csv} should print below its header. */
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
