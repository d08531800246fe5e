package dev.tally.config;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Reads the Kafka client settings of {@code -X}. A flag overrides a variable, which overrides the file. */
final class KafkaProperties {
    static final String KEY = "X";
    static final String VARIABLE_PREFIX = "TALLY_X_";

    private KafkaProperties() {}

    static Map<String, String> read(
            Flags flags, Map<String, String> environment, SettingSources sources, ConfigErrors errors) {
        Map<String, String> properties = new TreeMap<>();
        JsonNode section = sources.section(KEY);
        if (section.isObject()) {
            flatten("", section, properties);
        } else if (!section.isMissingNode()) {
            errors.add(sources.locationInFile(KEY) + " must hold lines such as security.protocol: SSL");
        }
        environment.forEach((variable, value) -> {
            if (variable.startsWith(VARIABLE_PREFIX) && !value.isBlank()) {
                String key = variable.substring(VARIABLE_PREFIX.length());
                properties.put(key.toLowerCase(Locale.ROOT).replace('_', '.'), value.strip());
            }
        });
        for (String pair : flags.kafkaProperties()) {
            int equals = pair.indexOf('=');
            if (equals < 1) {
                errors.add("-X takes key=value, such as -X security.protocol=SSL");
            } else {
                properties.put(
                        pair.substring(0, equals).strip(),
                        pair.substring(equals + 1).strip());
            }
        }
        return Map.copyOf(properties);
    }

    private static void flatten(String prefix, JsonNode node, Map<String, String> properties) {
        node.forEachEntry((key, value) -> {
            if (value.isObject()) {
                flatten(prefix + key + ".", value, properties);
            } else if (value.isArray()) {
                properties.put(
                        prefix + key, value.valueStream().map(JsonNode::asText).collect(Collectors.joining(",")));
            } else {
                properties.put(
                        prefix + key, value.isNull() ? "" : value.asText().strip());
            }
        });
    }
}
