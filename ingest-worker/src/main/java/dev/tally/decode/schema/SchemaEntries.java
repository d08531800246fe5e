package dev.tally.decode.schema;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;

/** A schema registry's answers: its own, or those that an archive has kept. */
public interface SchemaEntries {
    static SchemaEntries of(RegistrySettings registry) {
        return new RegistryClient(registry);
    }

    /** The entry at this path, or none if the registry says that there is none. The deadline is in nanoTime. */
    Optional<JsonNode> get(String path, long deadline);
}
