package dev.tally.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import org.yaml.snakeyaml.Yaml;

/** Holds answers against the description, in which every member must be named. */
public final class OpenApi {
    public static final JsonNode DOCUMENT =
            new ObjectMapper().valueToTree(new Yaml().load(OpenApi.class.getResourceAsStream("api/openapi.yaml")));

    private OpenApi() {}

    public static Client.Got checkCounts(Client.Got got) {
        return checkAnswer("~1v1~1counts/get", got);
    }

    public static Client.Got checkVisitors(Client.Got got) {
        return checkAnswer("~1v1~1visitors/get", got);
    }

    public static Client.Got checkTop(Client.Got got) {
        return checkAnswer("~1v1~1top/get", got);
    }

    public static Client.Got checkEvents(Client.Got got) {
        return checkAnswer("~1v1~1events/post", got);
    }

    static Client.Got checkAnswer(String operation, Client.Got got) {
        JsonNode response = resolve(DOCUMENT.at("/paths/" + operation + "/responses/" + got.status()));
        check(got.json(), response.at("/content/application~1json/schema"), "status " + got.status());
        return got;
    }

    private static JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? DOCUMENT.at(node.get("$ref").asText().substring(1)) : node;
    }

    private static void check(JsonNode value, JsonNode reference, String place) {
        JsonNode schema = resolve(reference);
        JsonNode types = schema.path("type");
        String type = value.isIntegralNumber() ? "integer" : value.getNodeType().name();
        if ((types.isArray() ? types.valueStream().toList() : List.of(types))
                .stream().noneMatch(allowed -> allowed.asText().equalsIgnoreCase(type))) {
            throw new AssertionError(place + " is " + type + ", and is described as " + types);
        }
        if (schema.has("enum")) {
            assertThat(schema.get("enum")).as(place).contains(value);
        }
        schema.path("required")
                .forEach(name -> assertThat(value.has(name.asText()))
                        .as("%s has %s", place, name)
                        .isTrue());
        value.forEachEntry((name, member) -> check(
                member,
                schema.has("additionalProperties")
                        ? schema.get("additionalProperties")
                        : schema.path("properties").path(name),
                place + "/" + name));
        if (value.isArray()) {
            value.valueStream().limit(5).forEach(element -> check(element, schema.path("items"), place));
        }
    }
}
