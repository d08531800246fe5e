package dev.tally.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.fault.SettingException;
import java.util.Comparator;
import java.util.List;

/**
 * A field by whose values each entity's counts are kept a second time. Unlike a split's, the values are not listed.
 *
 * @param sources the first with a value is taken
 */
public record Breakdown(String field, List<ValueSource> sources) {
    /** Parses the key {@code breakdown}. In Tally's own event, a plain name is also looked for under {@code props}. */
    static List<Breakdown> parse(JsonNode node, boolean ownEvent) {
        if (!node.isObject() || node.has("expr")) {
            throw new SettingException("must give each field a name and a path, such as {listing: sku}");
        }
        if (node.size() > RecordLimits.BREAKDOWNS) {
            throw new SettingException("has " + node.size() + " fields, and the limit is " + RecordLimits.BREAKDOWNS);
        }
        return node.propertyStream()
                .map(field -> new Breakdown(name(field.getKey()), sources(field.getValue(), ownEvent)))
                .sorted(Comparator.comparing(Breakdown::field))
                .toList();
    }

    private static String name(String name) {
        if (!SplitParser.isFieldName(name) || name.equals("rank") || name.equals("previous")) {
            throw new SettingException("cannot name a field '" + name
                    + "': take up to 64 letters, digits, _, - and ., and no name that answers have as a column");
        }
        return name;
    }

    private static List<ValueSource> sources(JsonNode node, boolean ownEvent) {
        List<ValueSource> sources = RuleParsers.someSources(node);
        return ownEvent && node.isTextual() && node.asText().matches("[\\p{L}\\p{N}_-]+")
                ? List.of(sources.get(0), ValueSource.path("props." + node.asText()))
                : sources;
    }
}
