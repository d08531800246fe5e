package dev.tally.decode.topic;

import dev.tally.decode.avro.AvroPlan;
import dev.tally.decode.avro.AvroReader;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.decode.json.JsonReader;
import dev.tally.decode.json.RecordInputStream;
import dev.tally.decode.protobuf.MessageIndexes;
import dev.tally.decode.protobuf.ProtoPlan;
import dev.tally.decode.protobuf.ProtoReader;
import dev.tally.decode.protobuf.ProtoSchema;
import dev.tally.decode.schema.SchemaId;
import dev.tally.decode.schema.WriterSchemas;
import dev.tally.decode.topic.RegisteredPlans.IdType;
import dev.tally.event.Increments;
import dev.tally.event.LittleEndian;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.MappingVersion;
import dev.tally.mapping.RecordLimits;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Tells a value's format from its framing, and has the body read into cells. */
final class ValueReader {
    private static final int SINGLE_OBJECT_PREFIX = 10;
    private static final byte[] BINARY = "BINARY".getBytes(StandardCharsets.UTF_8);

    private final WriterSchemas schemas;
    private final Field root;
    private final MappingVersion version;
    private final JsonReader json;
    private final AvroReader avro;
    private final ProtoReader protobuf;
    private final Gunzip gunzip = new Gunzip();
    private final RegisteredPlans registered;
    private final @Nullable AvroPlan bareAvro;
    private final @Nullable ProtoPlan bareProtobuf;
    private final Map<Long, AvroPlan> byFingerprint = new HashMap<>();
    // Most records have the schema of the one before.
    private long lastFingerprint;
    private @Nullable AvroPlan lastFingerprinted;

    ValueReader(WriterSchemas schemas, Field root, Cells cells, MappingVersion version) {
        this.schemas = schemas;
        this.root = root;
        this.version = version;
        json = new JsonReader(cells, version.unwrapsUnions(), version.readsShippedRecords());
        avro = new AvroReader(cells);
        protobuf = new ProtoReader(cells);
        registered = new RegisteredPlans(schemas, root, version);
        Schema avroSchema = schemas.bareAvro();
        bareAvro = avroSchema == null ? null : AvroPlan.compile(avroSchema, root, version);
        ProtoSchema protoSchema = schemas.bareProtobuf();
        bareProtobuf = protoSchema == null ? null : ProtoPlan.compile(protoSchema, root);
    }

    /** Returns whether the value is JSON that goes on, for {@link #readNextLine}. */
    boolean read(RawRecord record, ByteBuffer value, Increments out) throws Rejection {
        byte[] bytes = value.array();
        int start = value.arrayOffset() + value.position();
        int end = start + value.remaining();
        if (end - start > RecordLimits.RECORD_BYTES) {
            throw new Rejection(Reason.OVER_LIMIT, "the record is over " + (RecordLimits.RECORD_BYTES >> 20) + " MiB");
        }
        if (bareAvro != null) {
            if (record.header(Decoders.JSON_HEADER) != null) {
                return readJson(record, bytes, start, end);
            }
            avro.read(bytes, start, end, bareAvro);
            return false;
        }
        if (schemas.hasRegistry()) {
            byte[] header = record.header(SchemaId.VALUE_HEADER);
            if (header != null) {
                return readWithConfluentHeader(header, record, bytes, start, end, out);
            }
            RegisteredPlans.Plan plan = byApicurioHeader(record, bytes, start, end);
            if (plan != null) {
                return readRegistered(plan, record, bytes, start, end, out);
            }
        }
        if (end - start >= SINGLE_OBJECT_PREFIX && bytes[start] == (byte) 0xC3 && bytes[start + 1] == 1) {
            avro.read(bytes, start + SINGLE_OBJECT_PREFIX, end, fingerprinted(LittleEndian.at(bytes, start + 2)));
            return false;
        }
        if (start < end && (bytes[start] == 0 || bytes[start] == 1)) {
            requireNoUnreadHeader(record);
            RegisteredPlans.Plan plan = registered.confluent(bytes, start, end);
            return readRegistered(plan, record, bytes, start + RegisteredPlans.prefixLength(bytes[start]), end, out);
        }
        if (Gunzip.isGzip(bytes, start, end) && version.readsShippedRecords()) {
            int length = gunzip.unpack(bytes, start, end);
            return readUnframed(record, gunzip.bytes(), 0, length);
        }
        return readUnframed(record, bytes, start, end);
    }

    boolean readNextLine() throws Rejection {
        return json.readNextLine(root);
    }

    /** The line on which the JSON that was last read begins. */
    int lineNumber() {
        return json.lineNumber();
    }

    /** Protobuf's message indexes follow the id, and so are in the header too. */
    private boolean readWithConfluentHeader(
            byte[] header, RawRecord record, byte[] bytes, int start, int end, Increments out) throws Rejection {
        RegisteredPlans.Plan plan = registered.confluent(header, 0, header.length);
        MessageIndexes indexes = plan.protobuf();
        if (indexes == null) {
            return readRegistered(plan, record, bytes, start, end, out);
        }
        out.setRegistrySchema(plan.schemaKey());
        protobuf.read(bytes, start, end, indexes.read(header, RegisteredPlans.prefixLength(header[0]), header.length));
        return false;
    }

    /** Null if there is no such header, or the value is JSON, which needs no schema. */
    private RegisteredPlans.@Nullable Plan byApicurioHeader(RawRecord record, byte[] bytes, int start, int end)
            throws Rejection {
        byte[] globalId = record.header(SchemaId.GLOBAL_ID_HEADER);
        byte[] id = globalId != null ? globalId : record.header(SchemaId.CONTENT_ID_HEADER);
        if (id == null || !version.readsShippedRecords()) {
            return null;
        }
        if (opensJson(bytes, start, end) && !Arrays.equals(record.header(SchemaId.ENCODING_HEADER), BINARY)) {
            return null;
        }
        return registered.apicurio(globalId != null ? IdType.GLOBAL_ID : IdType.CONTENT_ID, id);
    }

    private boolean readRegistered(
            RegisteredPlans.Plan plan, RawRecord record, byte[] bytes, int start, int end, Increments out)
            throws Rejection {
        out.setRegistrySchema(plan.schemaKey());
        if (plan.avro() != null) {
            avro.read(bytes, start, end, plan.avro());
        } else if (plan.protobuf() != null) {
            ProtoPlan message = plan.protobuf().read(bytes, start, end);
            protobuf.read(bytes, plan.protobuf().end(), end, message);
        } else {
            return readJson(record, bytes, start, end);
        }
        return false;
    }

    /** As Protobuf, a bracket would begin a group, which is obsolete. */
    private boolean readUnframed(RawRecord record, byte[] bytes, int start, int end) throws Rejection {
        if (bareProtobuf == null
                || start == end
                || opensJson(bytes, start, end)
                || hasByteOrderMark(bytes, start, end)
                || record.header(Decoders.JSON_HEADER) != null) {
            return readJson(record, bytes, start, end);
        }
        protobuf.read(bytes, start, end, bareProtobuf);
        return false;
    }

    private static boolean opensJson(byte[] bytes, int at, int end) {
        return at < end && (bytes[at] == '{' || bytes[at] == '[');
    }

    private static boolean hasByteOrderMark(byte[] bytes, int start, int end) {
        return end - start > 3
                && bytes[start] == (byte) 0xEF
                && bytes[start + 1] == (byte) 0xBB
                && bytes[start + 2] == (byte) 0xBF;
    }

    private boolean readJson(RawRecord record, byte[] bytes, int start, int end) throws Rejection {
        int at = RecordInputStream.skipBlanks(bytes, hasByteOrderMark(bytes, start, end) ? start + 3 : start, end);
        if (opensJson(bytes, at, end)) {
            return json.read(bytes, at, end, root);
        }
        requireNoUnreadHeader(record);
        if (start == end) {
            throw new Rejection(Reason.MALFORMED, "the value is empty");
        }
        throw new Rejection(
                Reason.UNKNOWN_FORMAT,
                "the value begins with bytes "
                        + HexFormat.ofDelimiter(" ").formatHex(bytes, start, Math.min(end, start + 4))
                        + ", so it is neither JSON nor framed Avro or Protobuf; without framing, give --schema and"
                        + " --wire avro-bare or protobuf-bare");
    }

    /** Names the likely cause of a value that cannot be read. */
    private void requireNoUnreadHeader(RawRecord record) throws Rejection {
        if (schemas.hasRegistry()) {
            return;
        }
        if (record.header(SchemaId.VALUE_HEADER) != null) {
            throw WriterSchemas.needsRegistry();
        }
        if (version.readsShippedRecords()
                && (record.header(SchemaId.GLOBAL_ID_HEADER) != null
                        || record.header(SchemaId.CONTENT_ID_HEADER) != null)) {
            throw new Rejection(
                    Reason.UNKNOWN_SCHEMA, "the record names its schema in Apicurio's header, which needs --registry");
        }
    }

    private AvroPlan fingerprinted(long fingerprint) throws Rejection {
        AvroPlan plan = lastFingerprinted;
        if (plan == null || fingerprint != lastFingerprint) {
            plan = byFingerprint.get(fingerprint);
            if (plan == null) {
                plan = AvroPlan.compile(schemas.byFingerprint(fingerprint), root, version);
                byFingerprint.put(fingerprint, plan);
            }
            lastFingerprint = fingerprint;
            lastFingerprinted = plan;
        }
        return plan;
    }
}
