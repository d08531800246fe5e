package dev.tally.decode.schema;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;

/** Where a registry has the schema that Confluent's framing names. */
public record SchemaId(String directory, String key) {
    public static final String VALUE_HEADER = "__value_schema_id";
    public static final String KEY_HEADER = "__key_schema_id";

    static final String IDS = "/schemas/ids/";
    static final String GUIDS = "/schemas/guids/";

    public static SchemaId of(long id) {
        return new SchemaId(IDS, Long.toString(id));
    }

    public static SchemaId of(UUID guid) {
        return new SchemaId(GUIDS, guid.toString());
    }

    /** Empty unless the bytes begin with such framing. */
    public static Optional<SchemaId> at(ByteBuffer bytes) {
        int marker = bytes.position();
        if (bytes.remaining() > Integer.BYTES && bytes.get(marker) == 0) {
            return Optional.of(of(bytes.getInt(marker + 1)));
        }
        if (bytes.remaining() > 2 * Long.BYTES && bytes.get(marker) == 1) {
            return Optional.of(of(new UUID(bytes.getLong(marker + 1), bytes.getLong(marker + 1 + Long.BYTES))));
        }
        return Optional.empty();
    }
}
