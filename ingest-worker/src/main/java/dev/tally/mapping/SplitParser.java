package dev.tally.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.event.Series;
import dev.tally.fault.SettingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Parses the key {@code split} of a mapping. A SettingException says what it must be. */
final class SplitParser {
    private static final Pattern FIELD = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_.-]{0,63}");
    /** A field becomes a column beside these. */
    private static final Set<String> COLUMNS = Set.of("kind", "entity", "event", "period", "time", "count");

    private static final String LONG_FORM = "NAME: {path: PATH, values: [...]}";

    private SplitParser() {}

    /** In Tally's own event, a plain name is also looked for under {@code props}. */
    static List<Split> splits(JsonNode node, boolean ownEvent) {
        if (!node.isObject()) {
            throw new SettingException("must give fields and their values, such as {device: [mobile, desktop]}");
        }
        if (node.size() > RecordLimits.SPLIT_FIELDS) {
            throw new SettingException("has " + node.size() + " fields, and the limit is " + RecordLimits.SPLIT_FIELDS);
        }
        List<Split> splits = new ArrayList<>();
        node.forEachEntry((key, value) -> splits.add(split(key, value, ownEvent)));
        splits.sort(Comparator.comparing(Split::field));
        if (splits.stream().map(Split::field).distinct().count() < splits.size()) {
            throw new SettingException("has two fields of one name: rename one, as " + LONG_FORM);
        }
        double combinations =
                splits.stream().mapToDouble(split -> split.values().size() + 1).reduce(1, (a, b) -> a * b);
        if (combinations > RecordLimits.SPLIT_COMBINATIONS) {
            throw new SettingException("gives " + (long) combinations + " combinations of values, with " + Series.OTHER
                    + " among each field's, and the limit is " + RecordLimits.SPLIT_COMBINATIONS);
        }
        return List.copyOf(splits);
    }

    private static Split split(String key, JsonNode node, boolean ownEvent) {
        if (node.size() == 2 && node.has("expr") && node.has("values")) {
            return new Split(field(key), RuleParsers.conditions(node.path("expr")), values(key, node.path("values")));
        }
        if (node.isObject()) {
            if (node.size() != 2 || !node.has("path") || !node.has("values")) {
                throw new SettingException(key + " must have a list of values, or be written " + LONG_FORM);
            }
            return new Split(field(key), RuleParsers.someSources(node.path("path")), values(key, node.path("values")));
        }
        ValueSource source = ValueSource.path(key);
        String field = field(lastName(source));
        boolean inProps = ownEvent && field.equals(key);
        return new Split(
                field,
                inProps ? List.of(source, ValueSource.path("props." + key)) : List.of(source),
                values(key, node));
    }

    private static String lastName(ValueSource source) {
        return source.origin() == ValueSource.Origin.HEADER
                ? source.header()
                : source.steps().stream()
                        .filter(step -> !step.equals(ValueSource.EACH))
                        .reduce(source.text(), (before, step) -> step);
    }

    static boolean isFieldName(String name) {
        return !COLUMNS.contains(name) && FIELD.matcher(name).matches();
    }

    private static String field(String name) {
        if (COLUMNS.contains(name)) {
            throw new SettingException(
                    "cannot name a field " + name + ", as answers have such a column: rename it, as " + LONG_FORM);
        }
        if (!FIELD.matcher(name).matches()) {
            throw new SettingException("cannot name a field '" + name
                    + "': give it a name of up to 64 letters, digits, _, - and ., as " + LONG_FORM);
        }
        return name;
    }

    private static List<String> values(String key, JsonNode node) {
        // Outside brackets, "mobile, desktop" is one text, which nothing would ever match.
        boolean listed =
                node.isArray() || (RuleParsers.isText(node) && !node.asText().contains(","));
        List<JsonNode> items = RuleParsers.items(node);
        if (!listed || !items.stream().allMatch(SplitParser::isValue)) {
            throw new SettingException(key + " must have a list of values such as [mobile, desktop], each of 1 to "
                    + RecordLimits.NAME_BYTES + " bytes with no control characters and no spaces around it");
        }
        List<String> values = items.stream()
                .map(JsonNode::asText)
                .filter(value -> !value.equals(Series.OTHER))
                .distinct()
                .sorted()
                .toList();
        if (values.isEmpty()) {
            throw new SettingException(key + " must list a value besides " + Series.OTHER);
        }
        return values;
    }

    private static boolean isValue(JsonNode node) {
        String text = node.asText();
        return RuleParsers.isText(node) && RuleParsers.isName(text) && text.equals(text.strip());
    }
}
