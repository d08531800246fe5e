package dev.tally.decode.topic;

import dev.tally.decode.avro.AvroPlan;
import dev.tally.decode.avro.AvroReader;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.decode.json.JsonReader;
import dev.tally.decode.json.RecordInputStream;
import dev.tally.decode.schema.SchemaId;
import dev.tally.decode.schema.WriterSchemas;
import dev.tally.event.Increments;
import dev.tally.event.LittleEndian;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.MappingVersion;
import dev.tally.mapping.RecordLimits;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Tells a value's format from its framing, and has the body read into cells. */
final class ValueReader {
    private static final VarHandle GUID_HALF = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle SCHEMA_ID = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final int SINGLE_OBJECT_PREFIX = 10;
    private static final int ID_PREFIX = 5;
    private static final int GUID_PREFIX = 17;

    private final WriterSchemas schemas;
    private final Field root;
    private final JsonReader json;
    private final AvroReader avro;
    private final @Nullable AvroPlan bare;
    private final IdentityHashMap<Schema, AvroPlan> plans = new IdentityHashMap<>();
    private final Map<Long, AvroPlan> byFingerprint = new HashMap<>();
    // Most records have the schema of the one before.
    private long lastFingerprint;
    private @Nullable AvroPlan lastFingerprinted;
    private boolean lastById;
    private long lastHigh;
    private long lastLow;
    private @Nullable String lastRegistered;
    private @Nullable AvroPlan lastRegisteredPlan;

    ValueReader(WriterSchemas schemas, Field root, Cells cells, MappingVersion version) {
        this.schemas = schemas;
        this.root = root;
        json = new JsonReader(cells, version.unwrapsUnions());
        avro = new AvroReader(cells);
        Schema bareSchema = schemas.bare();
        bare = bareSchema == null ? null : AvroPlan.compile(bareSchema, root);
    }

    void read(RawRecord record, ByteBuffer value, Increments out) throws Rejection {
        byte[] bytes = value.array();
        int start = value.arrayOffset() + value.position();
        int end = start + value.remaining();
        if (end - start > RecordLimits.RECORD_BYTES) {
            throw new Rejection(Reason.OVER_LIMIT, "the record is over " + (RecordLimits.RECORD_BYTES >> 20) + " MiB");
        }
        AvroPlan plan = bare;
        byte[] header = schemas.hasRegistry() ? record.header(SchemaId.VALUE_HEADER) : null;
        if (plan != null) {
            plan = record.header(Decoders.JSON_HEADER) == null ? plan : null;
        } else if (header != null) {
            plan = registered(header, 0, header.length, out);
        } else if (end - start >= SINGLE_OBJECT_PREFIX && bytes[start] == (byte) 0xC3 && bytes[start + 1] == 1) {
            plan = fingerprinted(LittleEndian.at(bytes, start + 2));
            start += SINGLE_OBJECT_PREFIX;
        } else if (start < end && (bytes[start] == 0 || bytes[start] == 1)) {
            plan = registered(bytes, start, end, out);
            start += bytes[start] == 0 ? ID_PREFIX : GUID_PREFIX;
        }
        if (plan != null) {
            avro.read(bytes, start, end, plan);
        } else {
            json.read(bytes, jsonStart(record, bytes, start, end), end, root);
        }
    }

    private static int jsonStart(RawRecord record, byte[] bytes, int start, int end) throws Rejection {
        boolean byteOrderMark = end - start > 3
                && bytes[start] == (byte) 0xEF
                && bytes[start + 1] == (byte) 0xBB
                && bytes[start + 2] == (byte) 0xBF;
        int at = RecordInputStream.skipBlanks(bytes, byteOrderMark ? start + 3 : start, end);
        if (at < end && (bytes[at] == '{' || bytes[at] == '[')) {
            return at;
        }
        if (record.header(SchemaId.VALUE_HEADER) != null) {
            throw WriterSchemas.needsRegistry();
        }
        if (start == end) {
            throw new Rejection(Reason.MALFORMED, "the value is empty");
        }
        throw new Rejection(
                Reason.UNKNOWN_FORMAT,
                "the value begins with bytes "
                        + HexFormat.ofDelimiter(" ").formatHex(bytes, start, Math.min(end, start + 4))
                        + ", so it is neither a JSON object nor framed Avro; bare Avro needs --wire avro-bare and --schema");
    }

    private AvroPlan fingerprinted(long fingerprint) throws Rejection {
        AvroPlan plan = lastFingerprinted;
        if (plan == null || fingerprint != lastFingerprint) {
            plan = byFingerprint.get(fingerprint);
            if (plan == null) {
                plan = AvroPlan.compile(schemas.byFingerprint(fingerprint), root);
                byFingerprint.put(fingerprint, plan);
            }
            lastFingerprint = fingerprint;
            lastFingerprinted = plan;
        }
        return plan;
    }

    /** Null if the registry has a JSON schema there. */
    private @Nullable AvroPlan registered(byte[] bytes, int start, int end, Increments out) throws Rejection {
        boolean byId = end - start >= ID_PREFIX && bytes[start] == 0;
        if (!byId && (end - start < GUID_PREFIX || bytes[start] != 1)) {
            throw new Rejection(Reason.UNKNOWN_FORMAT, "the record has no whole Confluent schema id or GUID");
        }
        long high = byId ? 0 : (long) GUID_HALF.get(bytes, start + 1);
        long low = byId ? (int) SCHEMA_ID.get(bytes, start + 1) : (long) GUID_HALF.get(bytes, start + 1 + Long.BYTES);
        if (lastRegistered == null || high != lastHigh || low != lastLow || byId != lastById) {
            SchemaId id = byId ? SchemaId.of(low) : SchemaId.of(new UUID(high, low));
            lastRegisteredPlan = plan(schemas.registry().find(id.directory(), id.key()));
            lastRegistered = id.key();
            lastById = byId;
            lastHigh = high;
            lastLow = low;
        }
        out.setRegistrySchema(lastRegistered);
        return lastRegisteredPlan;
    }

    private @Nullable AvroPlan plan(@Nullable Schema schema) {
        return schema == null ? null : plans.computeIfAbsent(schema, unused -> AvroPlan.compile(schema, root));
    }
}
