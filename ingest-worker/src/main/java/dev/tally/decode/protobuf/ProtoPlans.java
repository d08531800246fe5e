package dev.tally.decode.protobuf;

import dev.tally.decode.field.Field;
import java.util.HashMap;
import java.util.Map;

/** One schema's plans. Each is made when first needed, and only once, as a message may hold itself. */
final class ProtoPlans {
    private record Key(String message, Field field) {}

    final ProtoSchema schema;
    private final Map<Key, ProtoPlan> plans = new HashMap<>();

    ProtoPlans(ProtoSchema schema) {
        this.schema = schema;
    }

    ProtoPlan of(String message, Field field) {
        return plans.computeIfAbsent(new Key(message, field), unused -> ProtoPlan.of(this, message, field));
    }
}
