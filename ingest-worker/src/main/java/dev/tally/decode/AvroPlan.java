package dev.tally.decode;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** How to read one value of a writer's schema: worked out once, so that no record pays for look-ups by name. */
final class AvroPlan {
    // The commonest steps, which the reader takes without a call.
    static final int UNION = 0;
    static final int NOTHING = 1;
    static final int SKIP_TEXT = 2;
    static final int KEEP_TEXT = 3;
    static final int SKIP_NUMBER = 4;
    static final int KEEP_NUMBER = 5;
    static final int SKIP_MAP_OF_TEXT = 6;
    static final int OTHER = 7;

    private static final AvroPlan[] NO_PARTS = {};

    final int step;
    /** The field's cell, and the type that a number has there. */
    final int cell;

    final byte numberType;

    final Schema schema;
    final Schema.Type type;
    /** Null if the value is skipped. */
    final @Nullable Field field;
    /** Null if the value means just what its type says. */
    final @Nullable AvroLogical logical;
    /** A record's fields, a union's branches, a list's item, or a map's unmapped value and then its mapped ones. */
    final AvroPlan[] parts;
    /** An enum's symbols, or the keys of a map's mapped values. */
    final byte[][] names;

    static AvroPlan compile(Schema schema, Field root) {
        return of(schema, root, new IdentityHashMap<>());
    }

    private static AvroPlan of(Schema schema, @Nullable Field field, Map<Schema, AvroPlan> skips) {
        AvroPlan known = field == null ? skips.get(schema) : null;
        return known != null ? known : new AvroPlan(schema, field, skips);
    }

    private AvroPlan(Schema schema, @Nullable Field field, Map<Schema, AvroPlan> skips) {
        this.schema = schema;
        this.type = schema.getType();
        this.field = field;
        this.logical = AvroLogical.of(schema);
        this.step = step();
        this.cell = field == null ? 0 : field.cell;
        this.numberType = logical == null ? Cells.WHOLE : logical.cellType;
        Map<String, Field> members = field == null ? new HashMap<>() : field.members;
        List<String> keys = List.copyOf(members.keySet());
        this.names = (type == Schema.Type.ENUM ? schema.getEnumSymbols() : keys)
                .stream().map(name -> name.getBytes(StandardCharsets.UTF_8)).toArray(byte[][]::new);
        this.parts = switch (type) {
            case RECORD -> new AvroPlan[schema.getFields().size()];
            case UNION -> new AvroPlan[schema.getTypes().size()];
            case ARRAY -> new AvroPlan[1];
            case MAP -> new AvroPlan[1 + keys.size()];
            default -> NO_PARTS;
        };
        // Before the parts, as a schema may hold itself.
        if (field == null) {
            skips.put(schema, this);
        }
        for (int i = 0; i < parts.length; i++) {
            parts[i] = switch (type) {
                case RECORD -> {
                    Schema.Field member = schema.getFields().get(i);
                    yield of(member.schema(), members.get(member.name()), skips);
                }
                case UNION -> of(schema.getTypes().get(i), field, skips);
                case ARRAY -> of(schema.getElementType(), field == null ? null : field.item, skips);
                default -> of(schema.getValueType(), i == 0 ? null : members.get(keys.get(i - 1)), skips);
            };
        }
    }

    private int step() {
        return switch (type) {
            case UNION -> UNION;
            case NULL -> NOTHING;
            case STRING, BYTES -> field == null ? SKIP_TEXT : logical == null ? KEEP_TEXT : OTHER;
            case INT, LONG -> field == null ? SKIP_NUMBER : KEEP_NUMBER;
            case MAP ->
                field == null && schema.getValueType().getType() == Schema.Type.STRING ? SKIP_MAP_OF_TEXT : OTHER;
            default -> OTHER;
        };
    }
}
