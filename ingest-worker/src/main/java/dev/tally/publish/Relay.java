package dev.tally.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.decode.Decoders;
import dev.tally.kafka.Arrival;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;

/**
 * Sends a growing sequence of events to a topic, each once. Every transaction carries how far into the sequence it
 * reaches, so Kafka itself says what became of one whose outcome was never heard.
 */
public final class Relay {
    private static final int NEW_PARTITIONS = 6;

    /** Which sequence goes where. Its positions are kept in the topic {@code <store>.collected}, under its id. */
    public record Route(String id, String store, String topic) {}

    /** The hash is {@link Placement}'s, and the JSON is all of its buffer's array. */
    public record Event(long arrivedMillis, int hash, ByteBuffer json) {
        public Event(long arrivedMillis, int hash, byte[] json) {
            this(arrivedMillis, hash, ByteBuffer.wrap(json));
        }
    }

    /** A committed position and where Kafka holds it, so that a search for a later one can begin there. */
    public record Mark(long position, String topicId, long offset) {
        public static final Mark NONE = new Mark(0, "-", 0);
    }

    /** Kafka refused a record for its size, so nothing was committed and the relay is spent. */
    public static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final long mostBytes;

        private TooLarge(long mostBytes, KafkaException cause) {
            super(cause);
            this.mostBytes = mostBytes;
        }

        /** The longest JSON worth trying, which is shorter than the longest just tried. */
        public long mostBytes() {
            return mostBytes;
        }
    }

    private final KafkaSettings kafka;
    private final Brokers brokers;
    private final Route route;
    private final TopicDescription positions;
    private final Transactions out;

    private Relay(KafkaSettings kafka, Brokers brokers, Route route, TopicDescription positions, Transactions out) {
        this.kafka = kafka;
        this.brokers = brokers;
        this.route = route;
        this.positions = positions;
        this.out = out;
    }

    /** Settles and shuts out any earlier sender of the sequence, then does the work. */
    public static void use(KafkaSettings kafka, Route route, Consumer<Relay> work) {
        Brokers.use(kafka, brokers -> {
            TopicDescription events = brokers.describeOrCreate(route.topic(), NEW_PARTITIONS, Map.of());
            brokers.checkForEvents(route.topic());
            TopicDescription positions = brokers.describeOrCreate(
                    route.store() + ".collected",
                    1,
                    Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
            String name = positions.name() + "." + route.id();
            try (Transactions out = new Transactions(kafka, brokers.admin(), name, List.of(events, positions))) {
                work.accept(new Relay(kafka, brokers, route, positions, out));
            }
            return route;
        });
    }

    /** The last committed position, which is this known one or a later one. */
    public Mark find(Mark known) {
        String topicId = positions.topicId().toString();
        byte[] key = route.id().getBytes(UTF_8);
        Mark[] last = {known};
        brokers.reader().scanFrom(positions, known.topicId().equals(topicId) ? known.offset() : 0, record -> {
            if (Arrays.equals(record.key(), key) && record.value() != null) {
                last[0] = new Mark(Long.parseLong(new String(record.value(), UTF_8)), topicId, record.offset());
            }
        });
        return last[0];
    }

    /** Commits the events together with the position after them. If it throws, only {@link #find} can tell. */
    public Mark send(List<Event> events, long position) {
        try {
            return commit(events, position);
        } catch (KafkaException e) {
            if (events.isEmpty() || !(Brokers.rootOf(e) instanceof RecordTooLargeException)) {
                throw e;
            }
            // Kafka does not say which record it was, and its limit applies after compression.
            int longest = events.stream()
                    .mapToInt(event -> event.json().limit())
                    .max()
                    .orElseThrow();
            throw new TooLarge(Math.min(longest - 1L, brokers.checkForEvents(route.topic())), e);
        }
    }

    /** Makes sure that readers can see all that was committed. */
    public void settle() {
        out.settle();
    }

    private static List<Header> headers(long arrivedMillis) {
        RecordHeaders headers = new RecordHeaders();
        Arrival.set(headers, arrivedMillis);
        return List.of(headers.add(Decoders.JSON_HEADER, new byte[0]).toArray());
    }

    private Mark commit(List<Event> events, long position) {
        int partitions = out.partitions(route.topic());
        long now = System.currentTimeMillis();
        List<Header> headers = List.of();
        Event previous = null;
        for (Event event : events) {
            // The events of a request share their headers.
            if (previous == null || previous.arrivedMillis() != event.arrivedMillis()) {
                headers = headers(event.arrivedMillis());
            }
            previous = event;
            var record = new ProducerRecord<byte[], byte[]>(
                    route.topic(),
                    event.hash() % partitions,
                    now,
                    null,
                    event.json().array(),
                    headers);
            out.send(record);
        }
        var written = out.sendTracked(new ProducerRecord<>(
                positions.name(),
                0,
                route.id().getBytes(UTF_8),
                Long.toString(position).getBytes(UTF_8)));
        out.commit();
        return new Mark(
                position,
                positions.topicId().toString(),
                KafkaFailures.await(kafka, written).offset());
    }
}
