package dev.tally.schemas;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened to one entity, or to each of a list of them.
 *
 * <pre>{@code
 * producer.send(Event.of("123", "view").withVisitor("v42").toRecord("events"));
 * }</pre>
 *
 * @param time null for the Kafka record's timestamp
 * @param id makes an event that is sent twice count once
 */
public record Event(
        List<String> entities,
        String event,
        @Nullable Instant time,
        long count,
        @Nullable String id,
        @Nullable String visitor,
        Map<String, String> props) {

    public Event {
        entities = List.copyOf(entities);
        props = Map.copyOf(props);
        if (event.isEmpty() || entities.contains("")) {
            throw new IllegalArgumentException("An event's name and entities cannot be empty");
        }
    }

    public static Event of(String entity, String event) {
        return of(List.of(entity), event);
    }

    public static Event of(long entity, String event) {
        return of(Long.toString(entity), event);
    }

    /** One event for each of the entities, such as those on a page of search results. */
    public static Event of(List<String> entities, String event) {
        return new Event(entities, event, null, 1, null, null, Map.of());
    }

    public Event withTime(Instant time) {
        return new Event(entities, event, time, count, id, visitor, props);
    }

    public Event withCount(long count) {
        return new Event(entities, event, time, count, id, visitor, props);
    }

    public Event withId(String id) {
        return new Event(entities, event, time, count, id, visitor, props);
    }

    public Event withVisitor(String visitor) {
        return new Event(entities, event, time, count, id, visitor, props);
    }

    public Event withProp(String name, String value) {
        Map<String, String> more = new HashMap<>(props);
        more.put(name, value);
        return new Event(entities, event, time, count, id, visitor, more);
    }

    /** Keyed by the first entity, so that a repeat lands in the same partition, where its id is recognised. */
    public ProducerRecord<String, Event> toRecord(String topic) {
        return new ProducerRecord<>(topic, entities.isEmpty() ? null : entities.get(0), this);
    }
}
