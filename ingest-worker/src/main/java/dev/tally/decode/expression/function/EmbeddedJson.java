package dev.tally.decode.expression.function;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.value.Decimals;
import dev.tally.mapping.RecordLimits;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads JSON that a record holds as text. */
final class EmbeddedJson {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
                    // Whether it overflows depends on the records before.
                    .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(RecordLimits.NESTING)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    /** Bounds the tree, which is built before it can be charged for. */
    private static final int MAX_CHARS = 1 << 20;

    private EmbeddedJson() {}

    /** An object or list stays as it is, since some shippers have already parsed it. */
    static Object parse(Arguments args) {
        if (!(args.get(0) instanceof String text)) {
            return args.get(0);
        }
        if (text.length() > MAX_CHARS) {
            throw args.failure(0, "is over " + MAX_CHARS + " characters of JSON");
        }
        try {
            return convert(JSON.readTree(text));
        } catch (JsonProcessingException e) {
            throw args.failure(0, "is not JSON: " + RejectionMessages.ofJackson(e.getOriginalMessage()));
        }
    }

    /** Gives the same values as a record's own fields have. */
    private static Object convert(JsonNode node) {
        if (node.isObject()) {
            Map<Object, Object> members = new LinkedHashMap<>();
            node.propertyStream()
                    .filter(member -> !member.getValue().isNull())
                    .sorted(Map.Entry.comparingByKey())
                    .forEach(member -> members.put(member.getKey(), convert(member.getValue())));
            return members;
        }
        if (node.isArray()) {
            return node.valueStream().map(EmbeddedJson::convert).toList();
        }
        if (node.isIntegralNumber()) {
            return node.canConvertToLong() ? node.longValue() : node.asText();
        }
        if (node.isNumber()) {
            return Double.isFinite(node.doubleValue()) ? Values.number(Decimals.of(node.doubleValue())) : node.asText();
        }
        return node.isBoolean() ? node.booleanValue() : node.isTextual() ? node.asText() : Values.MISSING;
    }
}
