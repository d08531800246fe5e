package dev.tally.decode.avro;

import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.mapping.MappingVersion;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** How to read one value of a writer's schema: worked out once, so that no record pays for look-ups by name. */
public final class AvroPlan {
    // The commonest steps, which the reader takes without a call.
    static final int UNION = 0;
    static final int NOTHING = 1;
    static final int SKIP = 2;
    static final int KEEP_TEXT = 3;
    static final int KEEP_NUMBER = 4;
    static final int SKIP_MAP_OF_TEXT = 5;
    static final int OTHER = 6;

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
    final @Nullable AvroLogicalType logical;
    /** A record's fields, a union's branches, a list's item, or a map's unmapped value and then its mapped ones. */
    final AvroPlan[] parts;
    /** An enum's symbols, the keys of a map's mapped values, or the field names of a record that is kept whole. */
    final byte[][] names;
    /** The shapes that a {@link #SKIP} passes: its own, then those of the plain, unmapped fields right after it. */
    final byte[] skipped;

    private record Compilation(MappingVersion version, Map<Optional<Field>, Map<Schema, AvroPlan>> plans) {}

    public static AvroPlan compile(Schema schema, Field root, MappingVersion version) {
        return of(schema, root, new Compilation(version, new HashMap<>()));
    }

    private static AvroPlan of(Schema schema, @Nullable Field field, Compilation made) {
        AvroPlan known = plansOf(field, made).get(schema);
        return known != null ? known : new AvroPlan(List.of(schema), field, made);
    }

    private static Map<Schema, AvroPlan> plansOf(@Nullable Field field, Compilation made) {
        return made.plans().computeIfAbsent(Optional.ofNullable(field), unused -> new IdentityHashMap<>());
    }

    private static boolean isSkipped(Schema schema, @Nullable Field field) {
        return field == null && AvroShape.of(schema) != AvroShape.NONE;
    }

    /** A record's fields, with each run of skipped ones together. */
    private static List<List<Schema.Field>> runs(Schema record, Map<String, Field> members, @Nullable Field others) {
        List<List<Schema.Field>> runs = new ArrayList<>();
        boolean skipping = false;
        for (Schema.Field member : record.getFields()) {
            boolean skipped = isSkipped(member.schema(), members.getOrDefault(member.name(), others));
            if (!(skipping && skipped)) {
                runs.add(new ArrayList<>());
            }
            runs.get(runs.size() - 1).add(member);
            skipping = skipped;
        }
        return runs;
    }

    /** There is one value, or a run of skipped ones. */
    private AvroPlan(List<Schema> values, @Nullable Field field, Compilation made) {
        this.schema = values.get(0);
        this.skipped = new byte[values.size()];
        for (int i = 0; i < skipped.length; i++) {
            skipped[i] = (byte) AvroShape.of(values.get(i));
        }
        this.type = schema.getType();
        this.field = field;
        this.logical = AvroLogicalType.of(schema, made.version());
        this.step = step();
        this.cell = field == null ? 0 : field.cell;
        this.numberType = logical == null ? Cells.WHOLE : logical.cellType;
        Map<String, Field> members = field == null ? new HashMap<>() : field.members;
        List<String> keys = List.copyOf(members.keySet());
        Field others = field == null ? null : field.otherMembers;
        List<String> named = type == Schema.Type.RECORD && others != null
                ? schema.getFields().stream().map(Schema.Field::name).toList()
                : keys;
        this.names = (type == Schema.Type.ENUM ? schema.getEnumSymbols() : named)
                .stream().map(name -> name.getBytes(StandardCharsets.UTF_8)).toArray(byte[][]::new);
        List<List<Schema.Field>> runs = type == Schema.Type.RECORD ? runs(schema, members, others) : List.of();
        this.parts = switch (type) {
            case RECORD -> new AvroPlan[runs.size()];
            case UNION -> new AvroPlan[schema.getTypes().size()];
            case ARRAY -> new AvroPlan[1];
            case MAP -> new AvroPlan[1 + keys.size()];
            default -> NO_PARTS;
        };
        // Before the parts, as a schema may hold itself.
        if (values.size() == 1) {
            plansOf(field, made).put(schema, this);
        }
        for (int i = 0; i < parts.length; i++) {
            parts[i] = switch (type) {
                case RECORD -> {
                    List<Schema.Field> run = runs.get(i);
                    yield run.size() == 1
                            ? of(
                                    run.get(0).schema(),
                                    members.getOrDefault(run.get(0).name(), others),
                                    made)
                            : new AvroPlan(
                                    run.stream().map(Schema.Field::schema).toList(), null, made);
                }
                case UNION -> of(schema.getTypes().get(i), field, made);
                case ARRAY -> of(schema.getElementType(), field == null ? null : field.item, made);
                default -> of(schema.getValueType(), i == 0 ? others : members.get(keys.get(i - 1)), made);
            };
        }
    }

    private int step() {
        if (isSkipped(schema, field)) {
            return SKIP;
        }
        return switch (type) {
            case UNION -> UNION;
            case NULL -> NOTHING;
            case STRING, BYTES -> logical == null ? KEEP_TEXT : OTHER;
            case INT, LONG -> KEEP_NUMBER;
            case MAP ->
                field == null && schema.getValueType().getType() == Schema.Type.STRING ? SKIP_MAP_OF_TEXT : OTHER;
            default -> OTHER;
        };
    }
}
