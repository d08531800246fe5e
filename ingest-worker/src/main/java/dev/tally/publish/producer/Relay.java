package dev.tally.publish.producer;

import dev.tally.decode.topic.Decoders;
import dev.tally.kafka.ArrivalHeader;
import dev.tally.kafka.KafkaSettings;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** Sends a collector's events to a topic, each once. */
public final class Relay {
    private static final int NEW_PARTITIONS = 6;

    /** Which sequence goes where. Its positions are kept in the topic {@code <store>.collected}, under its id. */
    public record Route(String id, String store, String topic) {}

    /** The hash is {@link RecordPartitioner}'s, and the JSON is all of its buffer's array. */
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

    private final KafkaAdminCalls brokers;
    private final Route route;
    private final CheckpointedSender out;

    private Relay(KafkaAdminCalls brokers, Route route, CheckpointedSender out) {
        this.brokers = brokers;
        this.route = route;
        this.out = out;
    }

    /** Settles and shuts out any earlier sender of the sequence, then does the work. */
    public static void use(KafkaSettings kafka, Route route, Consumer<Relay> work) {
        KafkaAdminCalls.use(kafka, brokers -> {
            TopicDescription events = brokers.describeOrCreate(route.topic(), NEW_PARTITIONS, Map.of());
            brokers.checkForEvents(route.topic());
            TopicDescription positions = brokers.describeOrCreate(
                    route.store() + ".collected",
                    1,
                    Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
            try (var out = new CheckpointedSender(kafka, brokers, events, positions, route.id())) {
                work.accept(new Relay(brokers, route, out));
            }
            return route;
        });
    }

    /** The position to go on from, which is this known one or a later one. */
    public Mark find(Mark known) {
        return out.recover(known);
    }

    /** The position that the next send may not pass, and must reach unless it is the greatest. */
    public long limit() {
        return out.limit();
    }

    /** False for an event below the {@link #limit} that an earlier send has committed. */
    public boolean lacks(Event event) {
        return out.lacks(event.hash());
    }

    /** Commits the events together with the position after them. If it throws, only {@link #find} can tell. */
    public Mark send(List<Event> events, long position) {
        try {
            return commit(events, position);
        } catch (KafkaException e) {
            if (events.isEmpty() || !(KafkaAdminCalls.rootOf(e) instanceof RecordTooLargeException)) {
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

    private static List<Header> headers(long arrivedMillis) {
        RecordHeaders headers = new RecordHeaders();
        ArrivalHeader.set(headers, arrivedMillis);
        return List.of(headers.add(Decoders.JSON_HEADER, new byte[0]).toArray());
    }

    private Mark commit(List<Event> events, long position) {
        long now = System.currentTimeMillis();
        List<Header> headers = List.of();
        Event previous = null;
        for (Event event : events) {
            // The events of a request share their headers.
            if (previous == null || previous.arrivedMillis() != event.arrivedMillis()) {
                headers = headers(event.arrivedMillis());
            }
            previous = event;
            out.send(event.hash(), now, null, event.json().array(), headers);
        }
        return out.commit(position);
    }
}
