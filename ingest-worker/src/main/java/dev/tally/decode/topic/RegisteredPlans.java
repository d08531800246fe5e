package dev.tally.decode.topic;

import dev.tally.decode.avro.AvroPlan;
import dev.tally.decode.field.Field;
import dev.tally.decode.protobuf.MessageIndexes;
import dev.tally.decode.schema.SchemaId;
import dev.tally.decode.schema.WriterSchema;
import dev.tally.decode.schema.WriterSchemas;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.MappingVersion;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Finds how to read a record from the registry id that it carries. */
final class RegisteredPlans {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final int ID_PREFIX = 5;
    private static final int GUID_PREFIX = 17;

    /** With neither plan, the records are JSON. */
    record Plan(
            String schemaKey,
            @Nullable AvroPlan avro,
            @Nullable MessageIndexes protobuf) {}

    enum IdType {
        ID,
        GUID,
        GLOBAL_ID,
        CONTENT_ID
    }

    private final WriterSchemas schemas;
    private final Field root;
    private final MappingVersion version;
    private final Map<SchemaId, Plan> plans = new HashMap<>();
    // Most records have the schema of the one before.
    private @Nullable Plan last;
    private IdType lastType = IdType.ID;
    private long lastHigh;
    private long lastLow;

    RegisteredPlans(WriterSchemas schemas, Field root, MappingVersion version) {
        this.schemas = schemas;
        this.root = root;
        this.version = version;
    }

    /** The length of Confluent's marker and id. */
    static int prefixLength(byte marker) {
        return marker == 0 ? ID_PREFIX : GUID_PREFIX;
    }

    Plan confluent(byte[] bytes, int start, int end) throws Rejection {
        if (end - start >= ID_PREFIX && bytes[start] == 0) {
            return find(IdType.ID, 0, (int) INT.get(bytes, start + 1));
        }
        if (end - start < GUID_PREFIX || bytes[start] != 1) {
            throw new Rejection(Reason.UNKNOWN_FORMAT, "the record has no whole Confluent schema id or GUID");
        }
        return find(IdType.GUID, (long) LONG.get(bytes, start + 1), (long) LONG.get(bytes, start + 1 + Long.BYTES));
    }

    Plan apicurio(IdType type, byte[] header) throws Rejection {
        if (header.length != Long.BYTES) {
            throw new Rejection(Reason.UNKNOWN_FORMAT, "the schema id in the record's Apicurio header is not 8 bytes");
        }
        return find(type, 0, (long) LONG.get(header, 0));
    }

    private Plan find(IdType type, long high, long low) throws Rejection {
        Plan plan = last;
        if (plan == null || high != lastHigh || low != lastLow || type != lastType) {
            SchemaId id = switch (type) {
                case ID -> SchemaId.of(low);
                case GUID -> SchemaId.of(new UUID(high, low));
                case GLOBAL_ID -> SchemaId.ofGlobalId(low);
                case CONTENT_ID -> SchemaId.ofContentId(low);
            };
            plan = plans.get(id);
            if (plan == null) {
                plan = compile(id);
                plans.put(id, plan);
            }
            last = plan;
            lastType = type;
            lastHigh = high;
            lastLow = low;
        }
        return plan;
    }

    private Plan compile(SchemaId id) throws Rejection {
        WriterSchema schema = schemas.registry().find(id, version.readsProtobuf());
        return new Plan(
                id.key(),
                schema instanceof WriterSchema.Avro avro ? AvroPlan.compile(avro.schema(), root, version) : null,
                schema instanceof WriterSchema.Protobuf proto
                        ? new MessageIndexes(proto.files(), proto.messages(), root)
                        : null);
    }
}
