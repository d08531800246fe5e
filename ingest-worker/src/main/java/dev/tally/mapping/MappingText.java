package dev.tally.mapping;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.fault.TallyException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A mapping as stores keep it: the configuration's own syntax, in a fixed order and with every default spelled out. */
final class MappingText {
    private static final ObjectMapper JSON = new ObjectMapper();

    private MappingText() {}

    static String write(Mapping mapping) {
        ObjectNode root = JSON.createObjectNode()
                .put("format", mapping.version().format())
                .put("wire", mapping.wire().label())
                .put("registry", mapping.registry())
                .put("duplicate-window", mapping.duplicateWindow());
        mapping.schemas().forEach(root.putArray("schemas")::add);
        mapping.tables()
                .digests()
                .forEach((name, digest) ->
                        root.withObjectProperty(LookupTables.KEY).put(name, digest));
        ObjectNode topics = root.putObject("topics");
        new TreeMap<>(mapping.topics()).forEach((name, rules) -> {
            ObjectNode topic = topics.putObject(name);
            write(rules.id(), topic.putArray("id"));
            ArrayNode counters = topic.putArray("counters");
            rules.counters().forEach(rule -> write(rule, counters.addObject()));
        });
        return root.toString();
    }

    private static void write(CounterRule rule, ObjectNode out) {
        out.put("kind", rule.kind());
        write(rule.entity(), out.putArray("entity"));
        write(rule.event(), out.putArray("event"));
        write(rule.time(), out.putArray("time"));
        out.put("time-format", rule.timeFormat().text());
        if (rule.timeZone() != null) {
            out.put("time-zone", rule.timeZone().getId());
        }
        write(rule.count(), out.putArray("count"));
        if (rule.scale() != null) {
            out.put("scale", rule.scale());
        }
        write(rule.visitor(), out.putArray("visitor"));
        ArrayNode where = out.putArray("where");
        rule.where().forEach(filter -> write(filter, where.addObject()));
        rule.conditions()
                .forEach(condition -> out.withArrayProperty(CounterRule.IF).add(condition.text()));
        if (rule.optional()) {
            out.put("optional", true);
        }
        rule.allowedEvents().forEach(out.putArray("allowed-events")::add);
        for (Split split : rule.splits()) {
            ObjectNode field = out.withObjectProperty("split").putObject(split.field());
            write(split.sources(), field.putArray("path"));
            split.values().forEach(field.putArray("values")::add);
        }
        for (Breakdown breakdown : rule.breakdowns()) {
            write(breakdown.sources(), out.withObjectProperty("breakdown").putArray(breakdown.field()));
        }
        Uniques uniques = rule.uniques();
        if (uniques != null) {
            if (uniques.events().isEmpty()) {
                out.put("uniques", true);
            } else {
                uniques.events().forEach(out.putArray("uniques")::add);
            }
            out.put("uniques-by", uniques.byDay() ? "day" : "month");
        }
    }

    private static void write(Filter filter, ObjectNode out) {
        String path = filter.source().text();
        if (filter.values().isEmpty()) {
            out.putObject(path).put("present", !filter.negated());
        } else {
            ArrayNode values = filter.negated() ? out.putObject(path).putArray("not") : out.putArray(path);
            filter.values().forEach(values::add);
        }
    }

    private static void write(List<ValueSource> sources, ArrayNode out) {
        for (ValueSource source : sources) {
            if (source.origin() == ValueSource.Origin.CONSTANT) {
                out.addObject().put("const", source.text());
            } else if (source.origin() == ValueSource.Origin.EXPRESSION) {
                out.addObject().put("expr", source.text());
            } else {
                out.add(source.text());
            }
        }
    }

    static Mapping read(String text) {
        JsonNode root;
        try {
            root = JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw unreadable("it is not JSON");
        }
        MappingVersion version = Arrays.stream(MappingVersion.values())
                .filter(known -> known.format() == root.path("format").asInt())
                .findAny()
                .orElseThrow(() -> unreadable("its format is unknown"));
        if (!root.path("topics").isObject()) {
            throw unreadable("it has no topics");
        }
        WireFormat wire = Arrays.stream(WireFormat.values())
                .filter(known -> known.label().equals(root.path("wire").asText()))
                .findAny()
                .orElseThrow(() -> unreadable("its wire format is unknown"));
        Map<String, String> digests = new TreeMap<>();
        root.path(LookupTables.KEY).forEachEntry((name, digest) -> digests.put(name, digest.asText()));
        return new Mapping(
                RulesReader.read(root.path("topics"), "topics", fault -> {
                    throw unreadable(fault);
                }),
                wire,
                root.path("schemas").valueStream().map(JsonNode::asText).toList(),
                root.path("registry").asBoolean(),
                root.path("duplicate-window").asInt(),
                new LookupTables(digests, TableSource.NONE),
                version);
    }

    private static TallyException unreadable(String cause) {
        return new TallyException("a mapping in the store cannot be read, and may need a newer Tally: " + cause);
    }
}
