package dev.tally.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.fault.SettingException;
import dev.tally.fault.Suggestion;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Parses the value of one key of a mapping. A SettingException says what it must be. */
final class RuleParsers {
    private RuleParsers() {}

    static List<ValueSource> sources(JsonNode node) {
        return items(node).stream().map(RuleParsers::source).toList();
    }

    static List<ValueSource> someSources(JsonNode node) {
        List<ValueSource> sources = sources(node);
        if (sources.isEmpty()) {
            throw new SettingException("must not be an empty list");
        }
        return sources;
    }

    private static ValueSource source(JsonNode node) {
        if (node.isObject() && node.size() == 1 && node.has("const")) {
            return ValueSource.constant(text(node.path("const")));
        }
        if (node.isObject() && node.size() == 1 && node.has("expr")) {
            return expression(node.path("expr"));
        }
        if (node.isObject() && node.has("expr")) {
            throw new SettingException(
                    "must have its expression in quotes, as in {expr: \"record.a + record.b\"}, and no key beside it");
        }
        if (node.isContainerNode()) {
            throw new SettingException(
                    "must be a path, {const: VALUE}, {expr: EXPRESSION}, $key, $header.NAME or a list of these");
        }
        return ValueSource.path(text(node));
    }

    static List<ValueSource> conditions(JsonNode node) {
        return items(node).stream()
                .map(item -> expression(item.size() == 1 && item.has("expr") ? item.path("expr") : item))
                .toList();
    }

    private static ValueSource expression(JsonNode node) {
        if (!isText(node)) {
            throw new SettingException("must be an expression in quotes, such as \"record.status < 400\"");
        }
        return ValueSource.expression(node.asText());
    }

    static int scale(JsonNode node) {
        if (!node.asText().matches("-?(1[0-8]|\\d)")) {
            throw new SettingException("must be a power of ten from -18 to 18, such as 2 to count hundredths");
        }
        return Integer.parseInt(node.asText());
    }

    static boolean flag(JsonNode node) {
        if (!node.isBoolean()) {
            throw new SettingException("must be true or false");
        }
        return node.asBoolean();
    }

    static List<Filter> filters(JsonNode node) {
        List<Filter> filters = new ArrayList<>();
        for (JsonNode conditions : items(node)) {
            if (!conditions.isObject()) {
                throw new SettingException("must give paths and their values, such as {isRobot: false}");
            }
            conditions.forEachEntry((path, condition) -> filters.add(filter(ValueSource.path(path), condition)));
        }
        return filters;
    }

    private static Filter filter(ValueSource source, JsonNode condition) {
        if (condition.size() == 1 && condition.path("present").isBoolean()) {
            return new Filter(source, List.of(), !condition.path("present").asBoolean());
        }
        boolean negated = condition.size() == 1 && condition.has("not");
        List<JsonNode> values = items(negated ? condition.path("not") : condition);
        if (values.isEmpty() || !values.stream().allMatch(RuleParsers::isText)) {
            throw new SettingException(source.text()
                    + " must have a value, a list of values, {not: VALUES}, {present: true} or {present: false}");
        }
        return new Filter(
                source,
                values.stream().map(JsonNode::asText).distinct().sorted().toList(),
                negated);
    }

    static List<String> names(JsonNode node) {
        return items(node).stream().map(RuleParsers::name).distinct().sorted().toList();
    }

    static String name(JsonNode node) {
        String name = text(node);
        if (!isName(name)) {
            throw new SettingException(
                    "must be up to " + RecordLimits.NAME_BYTES + " bytes, with no control characters");
        }
        return name;
    }

    static boolean isName(String text) {
        return text.getBytes(StandardCharsets.UTF_8).length <= RecordLimits.NAME_BYTES
                && text.chars().noneMatch(Character::isISOControl);
    }

    /** The events whose visitors are counted, with an empty list for all; nothing if none are. */
    static Optional<List<String>> uniqueEvents(JsonNode node) {
        if (node.isBoolean()) {
            return node.asBoolean() ? Optional.of(List.of()) : Optional.empty();
        }
        // These would pass for the name of an event, and nothing would be counted.
        if (!node.isArray() && (!isText(node) || node.asText().matches("(?i)true|false|yes|no|on|off|all|\\*|.*,.*"))) {
            throw new SettingException("must be true, false or a list of events such as [view, reveal]");
        }
        return Optional.of(names(node)).filter(events -> !events.isEmpty());
    }

    static boolean isByDay(JsonNode node) {
        if (!node.asText().matches("(?i)day|month")) {
            throw new SettingException("must be month or day");
        }
        return node.asText().equalsIgnoreCase("day");
    }

    static TimeFormat timeFormat(JsonNode node) {
        return TimeFormat.parse(text(node));
    }

    static ZoneId zone(JsonNode node) {
        try {
            return ZoneId.of(text(node));
        } catch (DateTimeException e) {
            throw new SettingException(
                    "must be a zone such as UTC" + Suggestion.clause(node.asText(), ZoneId.getAvailableZoneIds()));
        }
    }

    private static String text(JsonNode node) {
        if (!isText(node)) {
            throw new SettingException("must have one value; text that begins with # needs quotes");
        }
        return node.asText();
    }

    static boolean isText(JsonNode node) {
        return node.isValueNode() && !node.isNull() && !node.asText().isEmpty();
    }

    static List<JsonNode> items(JsonNode node) {
        return node.isArray() ? node.valueStream().toList() : List.of(node);
    }
}
