package dev.tally.decode.schema;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.protobuf.ProtoFiles;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.fault.UnavailableException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A registry's schemas, with their references resolved. A schema never changes, so each is fetched once. */
public final class SchemaRegistry {
    /** A poll loop waits this long at most. What was fetched by then is kept for the next try. */
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    /** Spares the registry a request for each record of an unknown schema, which may yet be registered. */
    private static final Duration REJECTION_CACHE_TTL = Duration.ofSeconds(1);

    /** A registry that failed is left alone for this many times as long as it took to fail. */
    private static final int BACKOFF_FACTOR = 2;

    private final SchemaEntries client;
    private final Map<String, JsonNode> entries = new HashMap<>();
    private final Map<String, WriterSchema> schemas = new HashMap<>();
    private final Map<String, Rejection> rejections = new HashMap<>();
    private @Nullable UnavailableException outage;
    private long outageUntil;
    private long rejectionsSince = System.nanoTime();

    public SchemaRegistry(SchemaEntries client) {
        this.client = client;
    }

    /** For a mapping that reads no Protobuf, such a schema is rejected without a fetch of its imports. */
    public synchronized WriterSchema find(SchemaId id, boolean protobuf) throws Rejection {
        WriterSchema schema = schemas.get(id.key());
        schema = schema != null ? schema : fetch(id.directory(), id.key(), protobuf);
        if (schema == null || (schema instanceof WriterSchema.Protobuf && !protobuf)) {
            // No verdict of the registry's, so the dead letter can be replayed under a later mapping.
            throw new Rejection(
                    Reason.UNKNOWN_FORMAT,
                    "schema " + id.key() + " is PROTOBUF, which the mapping of that time did not read");
        }
        return schema;
    }

    private @Nullable WriterSchema fetch(String directory, String key, boolean protobuf) throws Rejection {
        long now = System.nanoTime();
        if (now - rejectionsSince > REJECTION_CACHE_TTL.toNanos()) {
            rejections.clear();
            rejectionsSince = now;
        }
        Rejection cached = rejections.get(key);
        if (cached != null) {
            throw cached;
        }
        if (outage != null && now - outageUntil < 0) {
            throw outage;
        }
        try {
            WriterSchema schema = load(directory + key, "schema " + key, protobuf, now + TIMEOUT.toNanos());
            if (schema != null) {
                schemas.put(key, schema);
            }
            return schema;
        } catch (Rejection e) {
            Rejection rejection = new Rejection(e.reason(), e.detail(), key);
            rejections.put(key, rejection);
            throw rejection;
        } catch (UnavailableException e) {
            // Otherwise each partition would wait for it in turn.
            outage = e;
            outageUntil = System.nanoTime() + BACKOFF_FACTOR * (System.nanoTime() - now);
            throw e;
        }
    }

    private @Nullable WriterSchema load(String path, String name, boolean protobuf, long deadline) throws Rejection {
        JsonNode entry = entry(path, name, deadline);
        String type = entry.path("schemaType").asText("AVRO");
        return switch (type) {
            case "JSON" -> new WriterSchema.Json();
            case "AVRO" ->
                new WriterSchema.Avro(
                        parse(entry, name, "Avro", SchemaFiles.parser()::parse, new HashSet<>(), deadline));
            case "PROTOBUF" -> protobuf ? parseProtobuf(entry, name, deadline) : null;
            default ->
                throw new Rejection(
                        Reason.UNKNOWN_FORMAT,
                        name + " is " + RejectionMessages.shorten(type, 20)
                                + ", and Tally reads Avro, JSON and Confluent's Protobuf");
        };
    }

    private WriterSchema parseProtobuf(JsonNode entry, String name, long deadline) throws Rejection {
        ProtoFiles files = new ProtoFiles();
        ProtoFiles.File file =
                parse(entry, name, "Protobuf", text -> files.add("schema", text), new HashSet<>(), deadline);
        return new WriterSchema.Protobuf(files, file.messages());
    }

    /** Gives the parser what the entry refers to, and then the entry itself. */
    private <T> T parse(
            JsonNode entry, String name, String format, Function<String, T> parser, Set<String> parsed, long deadline)
            throws Rejection {
        for (JsonNode reference : entry.path("references")) {
            String subject = reference.path("subject").asText();
            JsonNode version = reference.path("version");
            String path = reference.path("path").asText();
            if (!path.startsWith(SchemaId.APICURIO)) {
                path = "/subjects/" + SchemaId.escape(subject) + "/versions/" + version.asInt() + "?deleted=true";
            }
            // Two references may lead to one type, which Avro lets be defined only once.
            if (parsed.add(reference.path("name").asText(path))) {
                String referred = "version " + RejectionMessages.shorten(version.asText() + " of " + subject, 100);
                parse(entry(path, referred, deadline), referred, format, parser, parsed, deadline);
            }
        }
        try {
            return parser.apply(entry.path("schema").asText());
        } catch (RuntimeException e) {
            throw new Rejection(
                    Reason.UNKNOWN_SCHEMA,
                    "the registry's " + name + " is not " + format + ": " + SchemaFiles.cause(e));
        }
    }

    private JsonNode entry(String path, String name, long deadline) throws Rejection {
        JsonNode entry = entries.get(path);
        if (entry == null) {
            entry = client.get(path, deadline)
                    .orElseThrow(() ->
                            new Rejection(Reason.UNKNOWN_SCHEMA, "the registry has no " + name + "; check --registry"));
            entries.put(path, entry);
        }
        return entry;
    }
}
