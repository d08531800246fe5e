package dev.tally.decode.schema;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.fault.UnavailableException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.Schema;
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
    private final Map<String, Optional<Schema>> schemas = new HashMap<>();
    private final Map<String, Rejection> rejections = new HashMap<>();
    private @Nullable UnavailableException outage;
    private long outageUntil;
    private long rejectionsSince = System.nanoTime();

    public SchemaRegistry(SchemaEntries client) {
        this.client = client;
    }

    /** Null for a JSON schema, whose records are read without it. */
    public synchronized @Nullable Schema find(String directory, String key) throws Rejection {
        Optional<Schema> known = schemas.get(key);
        if (known != null) {
            return known.orElse(null);
        }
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
            Schema schema = load(directory + key, "schema " + key, now + TIMEOUT.toNanos());
            schemas.put(key, Optional.ofNullable(schema));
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

    private @Nullable Schema load(String path, String name, long deadline) throws Rejection {
        JsonNode entry = entry(path, name, deadline);
        String type = entry.path("schemaType").asText("AVRO");
        if (type.equals("JSON")) {
            return null;
        }
        if (!type.equals("AVRO")) {
            throw new Rejection(
                    Reason.UNKNOWN_FORMAT,
                    name + " is " + RejectionMessages.shorten(type, 20) + ", and Tally reads Avro and JSON");
        }
        return parse(entry, name, SchemaFiles.parser(), new HashSet<>(), deadline);
    }

    private Schema parse(JsonNode entry, String name, Schema.Parser parser, Set<String> parsed, long deadline)
            throws Rejection {
        for (JsonNode reference : entry.path("references")) {
            String subject = reference.path("subject").asText();
            int version = reference.path("version").asInt();
            String path = "/subjects/"
                    + URLEncoder.encode(subject, StandardCharsets.UTF_8).replace("+", "%20") + "/versions/" + version
                    + "?deleted=true";
            // Two references may lead to one type, which Avro lets be defined only once.
            if (parsed.add(reference.path("name").asText(path))) {
                String referred = "version " + version + " of " + RejectionMessages.shorten(subject, 100);
                parse(entry(path, referred, deadline), referred, parser, parsed, deadline);
            }
        }
        try {
            return parser.parse(entry.path("schema").asText());
        } catch (RuntimeException e) {
            throw new Rejection(
                    Reason.UNKNOWN_SCHEMA, "the registry's " + name + " is not Avro: " + SchemaFiles.cause(e));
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
