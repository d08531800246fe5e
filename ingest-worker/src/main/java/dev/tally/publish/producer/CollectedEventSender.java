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
public final class CollectedEventSender {
    private static final int NEW_TOPIC_PARTITIONS = 6;

    /** Which sequence goes where. Its positions are kept in the topic {@code <store>.collected}, under its id. */
    public record Route(String id, String store, String topic) {}

    /** The hash is {@link RecordPartitioner}'s, and the JSON is all of its buffer's array. */
    public record Event(long arrivedMillis, int hash, ByteBuffer json) {
        public Event(long arrivedMillis, int hash, byte[] json) {
            this(arrivedMillis, hash, ByteBuffer.wrap(json));
        }
    }

    /** A committed position and where Kafka holds it, so that a search for a later one can begin there. */
    public record CommittedPosition(long position, String topicId, long offset) {
        public static final CommittedPosition NONE = new CommittedPosition(0, "-", 0);
    }

    /** Kafka refused a record for its size, so nothing was committed and this sender cannot be used again. */
    public static final class EventTooLargeException extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final long maxBytes;

        private EventTooLargeException(long maxBytes, KafkaException cause) {
            super(cause);
            this.maxBytes = maxBytes;
        }

        /** The longest JSON worth trying, which is shorter than the longest just tried. */
        public long maxBytes() {
            return maxBytes;
        }
    }

    private final KafkaAdminCalls admin;
    private final Route route;
    private final CheckpointedSender sender;

    private CollectedEventSender(KafkaAdminCalls admin, Route route, CheckpointedSender sender) {
        this.admin = admin;
        this.route = route;
        this.sender = sender;
    }

    /** Fences any earlier sender of the sequence, then does the work. */
    public static void use(KafkaSettings kafka, Route route, Consumer<CollectedEventSender> work) {
        KafkaAdminCalls.use(kafka, admin -> {
            TopicDescription events = admin.describeOrCreate(route.topic(), NEW_TOPIC_PARTITIONS, Map.of());
            admin.checkEventTopic(route.topic());
            TopicDescription checkpoints = admin.describeOrCreate(
                    route.store() + ".collected",
                    1,
                    Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
            try (var sender = new CheckpointedSender(kafka, admin, events, checkpoints, route.id())) {
                work.accept(new CollectedEventSender(admin, route, sender));
            }
            return route;
        });
    }

    /** The position to go on from, which is this known one or a later one. */
    public CommittedPosition recover(CommittedPosition known) {
        return sender.recover(known);
    }

    /** The position that the next send may not pass, and must reach unless it is the greatest. */
    public long limit() {
        return sender.limit();
    }

    /** False for an event below the {@link #limit} that an earlier send has committed. */
    public boolean isMissing(Event event) {
        return sender.isMissing(event.hash());
    }

    /** Commits the events together with the position after them. If it throws, only {@link #recover} can tell. */
    public CommittedPosition send(List<Event> events, long position) {
        try {
            return commit(events, position);
        } catch (KafkaException e) {
            if (events.isEmpty() || !(KafkaAdminCalls.rootCause(e) instanceof RecordTooLargeException)) {
                throw e;
            }
            // Kafka does not say which record it was, and its limit applies after compression.
            int longest = events.stream()
                    .mapToInt(event -> event.json().limit())
                    .max()
                    .orElseThrow();
            throw new EventTooLargeException(Math.min(longest - 1L, admin.checkEventTopic(route.topic())), e);
        }
    }

    private static List<Header> headers(long arrivedMillis) {
        RecordHeaders headers = new RecordHeaders();
        ArrivalHeader.set(headers, arrivedMillis);
        return List.of(headers.add(Decoders.JSON_HEADER, new byte[0]).toArray());
    }

    private CommittedPosition commit(List<Event> events, long position) {
        long now = System.currentTimeMillis();
        List<Header> headers = List.of();
        Event previous = null;
        for (Event event : events) {
            // The events of a request share their headers.
            if (previous == null || previous.arrivedMillis() != event.arrivedMillis()) {
                headers = headers(event.arrivedMillis());
            }
            previous = event;
            sender.send(event.hash(), now, null, event.json().array(), headers);
        }
        return sender.commit(position);
    }
}
