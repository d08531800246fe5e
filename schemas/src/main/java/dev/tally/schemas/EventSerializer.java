package dev.tally.schemas;

import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** A Kafka producer's {@code value.serializer} for Tally's event. It needs no schema registry. */
public final class EventSerializer implements Serializer<Event> {
    @Override
    public byte @Nullable [] serialize(String topic, @Nullable Event event) {
        return event == null ? null : EventAvro.encode(event);
    }
}
