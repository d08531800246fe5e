package dev.tally.decode.schema;

import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.UUID;

/** Where a registry has the schema that a record's framing or header names. */
public record SchemaId(String directory, String key) {
    public static final String VALUE_HEADER = "__value_schema_id";
    public static final String KEY_HEADER = "__key_schema_id";

    /** Apicurio's serializers write one of these two, as 8 bytes, and no framing. */
    public static final String GLOBAL_ID_HEADER = "apicurio.value.globalId";

    public static final String CONTENT_ID_HEADER = "apicurio.value.contentId";
    public static final String ENCODING_HEADER = "apicurio.value.encoding";

    static final String APICURIO = "/apicurio/";
    static final String IDS = "/schemas/ids/";
    static final String GUIDS = "/schemas/guids/";

    public static SchemaId of(long id) {
        return new SchemaId(IDS, Long.toString(id));
    }

    public static SchemaId of(UUID guid) {
        return new SchemaId(GUIDS, guid.toString());
    }

    public static SchemaId ofGlobalId(long id) {
        return new SchemaId(APICURIO, "globalId-" + id);
    }

    public static SchemaId ofContentId(long id) {
        return new SchemaId(APICURIO, "contentId-" + id);
    }

    /** A name as one step of a URL's path. */
    static String escape(String name) {
        return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** Empty unless the bytes begin with Confluent's framing. */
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
