package dev.tally.decode.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Translates between Apicurio's own API and entries as Confluent's API gives them. The ids in Apicurio's headers cannot
 * be asked of its Confluent API, where a server setting decides whether a number is a global id or a content id.
 */
final class ApicurioEntries {
    private static final Pattern API = Pattern.compile("(.*)/apis/(ccompat|registry)/v\\d+");
    private static final Pattern NOT_FOUND = Pattern.compile("(Artifact|Content|Version)NotFoundException");

    private ApicurioEntries() {}

    /** The URL of an entry's content, in the API that Apicurio 2 and 3 both serve. Null if the registry is another. */
    static @Nullable String url(String registry, String path) {
        Matcher api = API.matcher(registry);
        return api.matches()
                ? api.group(1) + "/apis/registry/v2/"
                        + path.substring(SchemaId.APICURIO.length()).replaceFirst("^(globalId|contentId)-", "ids/$1s/")
                : null;
    }

    static boolean saysNotFound(JsonNode error) {
        return NOT_FOUND.matcher(error.toString()).find();
    }

    /** The content is missing unless it is JSON, as Avro's and JSON's schemas are. */
    static JsonNode entry(JsonNode content, JsonNode references) {
        boolean json = content.has("$schema") || content.path("type").asText().equals("object");
        ObjectNode entry = JsonNodeFactory.instance
                .objectNode()
                .put("schemaType", content.isMissingNode() ? "Apicurio's Protobuf" : json ? "JSON" : "AVRO")
                .put("schema", content.toString());
        ArrayNode translated = entry.putArray("references");
        for (JsonNode reference : references) {
            String artifact = reference.path("artifactId").asText();
            String version = reference.path("version").asText();
            translated
                    .addObject()
                    .put("name", reference.path("name").asText())
                    .put("subject", artifact)
                    .put("version", version)
                    .put(
                            "path",
                            SchemaId.APICURIO + "groups/"
                                    + SchemaId.escape(reference.path("groupId").asText("default")) + "/artifacts/"
                                    + SchemaId.escape(artifact) + "/versions/" + SchemaId.escape(version));
        }
        return entry;
    }
}
