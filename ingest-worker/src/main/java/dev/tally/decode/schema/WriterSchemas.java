package dev.tally.decode.schema;

import dev.tally.decode.protobuf.ProtoSchema;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.fault.UnavailableException;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.WireFormat;
import dev.tally.schemas.EventAvro;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/** The schemas that one mapping can read records with. */
public final class WriterSchemas {
    private final Map<Long, Schema> byFingerprint = new HashMap<>();
    private final @Nullable Schema bareAvro;
    private final @Nullable ProtoSchema bareProtobuf;
    private final boolean hasRegistry;
    private final @Nullable SchemaRegistry registry;

    public WriterSchemas(Mapping mapping, @Nullable SchemaRegistry registry) {
        this.hasRegistry = mapping.registry();
        this.registry = registry;
        List<Schema> own = mapping.schemas().stream()
                .filter(text -> !ProtoSchema.isOne(text))
                .map(SchemaFiles::parse)
                .toList();
        byFingerprint.put(SchemaNormalization.parsingFingerprint64(EventAvro.SCHEMA), EventAvro.SCHEMA);
        own.forEach(schema -> byFingerprint.put(SchemaNormalization.parsingFingerprint64(schema), schema));
        bareAvro = mapping.wire() == WireFormat.AVRO_BARE ? own.get(0) : null;
        bareProtobuf = mapping.schemas().stream()
                .filter(text -> mapping.wire() == WireFormat.PROTOBUF_BARE && ProtoSchema.isOne(text))
                .map(ProtoSchema::fromJson)
                .findFirst()
                .orElse(null);
    }

    /** The schema of every record, if records carry no marker. */
    public @Nullable Schema bareAvro() {
        return bareAvro;
    }

    /** The message of the records that carry no marker. */
    public @Nullable ProtoSchema bareProtobuf() {
        return bareProtobuf;
    }

    public Schema byFingerprint(long fingerprint) throws Rejection {
        Schema schema = byFingerprint.get(fingerprint);
        if (schema == null) {
            throw new Rejection(
                    Reason.UNKNOWN_SCHEMA,
                    "no schema has the fingerprint " + HexFormat.of().toHexDigits(fingerprint)
                            + "; give the writer's with --schema");
        }
        return schema;
    }

    public boolean hasRegistry() {
        return hasRegistry;
    }

    public SchemaRegistry registry() throws Rejection {
        if (!hasRegistry) {
            throw needsRegistry();
        }
        if (registry == null) {
            throw new UnavailableException(
                    "these records fall under an earlier mapping that used a schema registry: set --registry");
        }
        return registry;
    }

    public static Rejection needsRegistry() {
        return new Rejection(
                Reason.UNKNOWN_SCHEMA,
                "the record looks Confluent-framed, which needs --registry; bare Avro needs --wire avro-bare and --schema");
    }
}
