package dev.tally.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.decode.protobuf.ProtoSchema;
import dev.tally.decode.schema.RegistrySettings;
import dev.tally.decode.schema.SchemaEntries;
import dev.tally.decode.schema.SchemaFiles;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.place.Place;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** A registry's entries as the archive keeps them, with the registry itself, if there is one, for the others. */
public final class ArchivedSchemas implements SchemaEntries {
    private static final String REGISTRY = "schemas/registry";
    private static final String FINGERPRINTS = "schemas/fingerprints/";
    private static final String PROTOBUF = "schemas/protobuf/";
    private static final String FOUND = ".json";
    private static final String UNKNOWN = ".unknown";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Place place;
    private final @Nullable SchemaEntries registry;
    private final boolean keeping;
    private final Set<String> kept = new HashSet<>();

    private ArchivedSchemas(Place place, @Nullable RegistrySettings registry, boolean keeping) {
        this.place = place;
        this.registry = registry == null ? null : SchemaEntries.of(registry);
        this.keeping = keeping;
        place.list(REGISTRY).forEach(entry -> kept.add(entry.name()));
    }

    public static ArchivedSchemas reading(Place place, @Nullable RegistrySettings registry) {
        return new ArchivedSchemas(place, registry, false);
    }

    /** Adds to the archive whatever the registry answers. */
    static ArchivedSchemas keeping(Place place, RegistrySettings registry) {
        return new ArchivedSchemas(place, registry, true);
    }

    /** Keeps one of a mapping's own schemas. */
    static void keep(Place place, String text) {
        if (ProtoSchema.isOne(text)) {
            String name = ProtoSchema.fromJson(text).protobuf() + "-"
                    + DigestUtils.sha256Hex(text).substring(0, 16);
            place.write(PROTOBUF + name + SchemaFiles.RESOLVED_PROTOBUF, out -> out.write(text.getBytes(UTF_8)));
        } else {
            keep(place, SchemaFiles.parse(text));
        }
    }

    /** Keeps a schema that records name by its fingerprint, or not at all. */
    static void keep(Place place, Schema schema) {
        String fingerprint = HexFormat.of().toHexDigits(SchemaNormalization.parsingFingerprint64(schema));
        place.write(
                FINGERPRINTS + fingerprint + ".avsc",
                out -> out.write(schema.toString().getBytes(UTF_8)));
    }

    /** Whether the records were archived with a registry at hand. */
    public boolean holdsAny() {
        return !kept.isEmpty();
    }

    @Override
    public Optional<JsonNode> get(String path, long deadline) {
        String name = REGISTRY + path.replaceFirst("\\?.*", "");
        if (kept.contains(name + FOUND)) {
            return Optional.of(read(name + FOUND));
        }
        if (registry == null) {
            if (kept.contains(name + UNKNOWN)) {
                return Optional.empty();
            }
            throw new SettingException(
                    "a record needs the schema at " + path + ", which the archive lacks: set --registry");
        }
        Optional<JsonNode> entry = registry.get(path, deadline);
        String file = name + (entry.isPresent() ? FOUND : UNKNOWN);
        if (keeping && !kept.contains(file)) {
            place.write(
                    file,
                    out -> out.write(entry.map(JsonNode::toString).orElse("").getBytes(UTF_8)));
            kept.add(file);
        }
        return entry;
    }

    private JsonNode read(String name) {
        try (InputStream in = place.read(name)) {
            JsonNode entry = JSON.readTree(in.readAllBytes());
            if (entry.path("schema").isTextual()) {
                return entry;
            }
        } catch (JsonProcessingException e) {
            // Reported below.
        } catch (IOException e) {
            throw new UnavailableException("cannot read " + name + " in " + place + ": " + e.getMessage(), e);
        }
        throw new TallyException("The archive's file " + name + " in " + place + " is damaged: replace or remove it");
    }
}
