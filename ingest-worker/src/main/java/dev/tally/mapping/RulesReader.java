package dev.tally.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tally.event.Series;
import dev.tally.fault.SettingException;
import dev.tally.fault.Suggestion;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the {@code topics} section of a configuration. A counter takes what it leaves out from its topic. */
public final class RulesReader {
    private static final List<String> COUNTER_KEYS = List.of(
            "kind",
            "entity",
            "event",
            "time",
            "time-format",
            "time-zone",
            "count",
            "scale",
            "visitor",
            "where",
            CounterRule.IF,
            "optional",
            "allowed-events",
            "split",
            "breakdown",
            "uniques",
            "uniques-by");
    public static final List<String> TOPIC_KEYS =
            Stream.concat(COUNTER_KEYS.stream(), Stream.of("id", "counters")).toList();
    private static final List<ValueSource> OWN_ENTITY = List.of(ValueSource.path("entity"));
    private static final ValueSource ONE = ValueSource.constant("1");

    private record Section(JsonNode node, String place) {}

    private final Section topic;
    private final Consumer<String> faults;

    private RulesReader(JsonNode topic, String place, Consumer<String> faults) {
        this.topic = new Section(topic, place);
        this.faults = faults;
    }

    /** Reports every fault, each beginning with its place. After one, the result means nothing. */
    public static Map<String, TopicRules> read(JsonNode topics, String place, Consumer<String> faults) {
        Map<String, TopicRules> rules = new HashMap<>();
        topics.forEachEntry((name, node) -> rules.put(name, new RulesReader(node, place + "." + name, faults).rules()));
        return rules;
    }

    static TopicRules ownEvent() {
        return new RulesReader(JsonNodeFactory.instance.objectNode(), "", fault -> {}).rules();
    }

    private TopicRules rules() {
        checkKeys(topic, TOPIC_KEYS);
        JsonNode listed = topic.node().path("counters");
        List<CounterRule> counters = new ArrayList<>();
        if (listed.isMissingNode()) {
            counters.add(counter(new Section(listed, topic.place())));
        } else if (!listed.isArray() || listed.isEmpty()) {
            faults.accept(topic.place() + ", counters must be a list, each item with an entity and an event");
        } else {
            for (int i = 0; i < listed.size(); i++) {
                Section section = new Section(listed.path(i), topic.place() + ", counter " + (i + 1));
                checkKeys(section, COUNTER_KEYS);
                counters.add(counter(section));
            }
        }
        if (counters.stream()
                        .map(CounterRule::withoutSplitsAndUniques)
                        .distinct()
                        .count()
                < counters.size()) {
            faults.accept(topic.place() + " lists the same counter twice, which would double its counts");
        }
        if (topic.node().findValue("uniques-by") != null && topic.node().findValue("uniques") == null) {
            faults.accept(topic.place() + " has uniques-by, which does nothing without uniques");
        }
        if (topic.node().has("scale")
                && counters.stream().allMatch(rule -> rule.scale() == null)
                && topic.node().findValue("count") == null) {
            faults.accept(topic.place() + " has scale, which does nothing without count");
        }
        boolean own = counters.stream().allMatch(rule -> rule.entity().equals(OWN_ENTITY));
        List<ValueSource> id = value(topic, "id", RuleParsers::sources).orElse(own ? paths("id") : List.of());
        if (id.stream()
                .anyMatch(source -> !source.list().isEmpty() || source.origin() == ValueSource.Origin.CONSTANT)) {
            faults.accept(topic.place() + ", id names a whole record, so it cannot be a constant or lie in a list");
        }
        return new TopicRules(id, List.copyOf(counters));
    }

    private CounterRule counter(Section counter) {
        List<ValueSource> entity =
                inherit(counter, "entity", RuleParsers::someSources).orElse(OWN_ENTITY);
        // In any other shape of record, a field named count or id may well mean something else.
        boolean own = entity.equals(OWN_ENTITY);
        ZoneId zone = inherit(counter, "time-zone", RuleParsers::zone).orElse(null);
        boolean byDay = inherit(counter, "uniques-by", RuleParsers::isByDay).orElse(false);
        Optional<List<ValueSource>> count = inherit(counter, "count", RuleParsers::someSources);
        if (count.isEmpty() && !own && counter.node().has("scale")) {
            faults.accept(counter.place() + " has scale, which does nothing without count");
        }
        // A topic's scale must not multiply the 1 of a counter that names no count.
        Integer scale = inherit(counter, "scale", RuleParsers::scale)
                .filter(power -> count.isPresent() || own)
                .orElse(null);
        CounterRule rule = new CounterRule(
                inherit(counter, "kind", RuleParsers::name).orElse(Series.DEFAULT_KIND),
                entity,
                inherit(counter, "event", RuleParsers::someSources).orElse(paths("event")),
                inherit(counter, "time", RuleParsers::someSources).orElse(paths("time", "$timestamp")),
                inherit(counter, "time-format", RuleParsers::timeFormat).orElse(TimeFormat.AUTO),
                zone,
                count.orElse(own ? List.of(ValueSource.path("count"), ONE) : List.of(ONE)),
                scale,
                inherit(counter, "visitor", RuleParsers::sources).orElse(own ? paths("visitor") : List.of()),
                Stream.of(topic, counter)
                        .flatMap(section -> value(section, "where", RuleParsers::filters).stream())
                        .flatMap(List::stream)
                        .sorted(Comparator.comparing(filter -> filter.source().text()))
                        .toList(),
                Stream.of(topic, counter)
                        .flatMap(section -> value(section, CounterRule.IF, RuleParsers::conditions).stream())
                        .flatMap(List::stream)
                        .toList(),
                inherit(counter, "allowed-events", RuleParsers::names).orElse(List.of()),
                inherit(counter, "split", node -> SplitParser.splits(node, own)).orElse(List.of()),
                inherit(counter, "breakdown", node -> Breakdown.parse(node, own))
                        .orElse(List.of()),
                inherit(counter, "uniques", RuleParsers::uniqueEvents)
                        .flatMap(events -> events.map(names -> new Uniques(names, byDay)))
                        .orElse(null),
                inherit(counter, "optional", RuleParsers::flag).orElse(false));
        check(rule, counter.place());
        return rule;
    }

    private void check(CounterRule rule, String place) {
        List<String> innermost = rule.innermostList();
        // A split in a further list would have several values for one count.
        Stream.concat(rule.incrementSources(), rule.splitAndVisitorSources())
                .distinct()
                .filter(part -> Collections.indexOfSubList(innermost, part.list()) != 0)
                .forEach(part -> faults.accept(
                        place + ": " + part.text() + " lies in another list than the counter's other paths"));
        rule.breakdowns().stream()
                .map(Breakdown::field)
                .filter(field ->
                        rule.splits().stream().anyMatch(split -> split.field().equals(field)))
                .forEach(
                        field -> faults.accept(place + " has " + field + " as both a split and a breakdown: keep one"));
        if (rule.uniques() != null && rule.visitor().isEmpty()) {
            faults.accept(place + ", uniques needs visitor, the path of who did the event");
        }
        if (!constants(rule.event()).allMatch(RuleParsers::isName)) {
            faults.accept(
                    place + ", event must be up to " + RecordLimits.NAME_BYTES + " bytes, with no control characters");
        }
        String number = rule.scale() == null ? "-?\\d{1,18}" : "-?\\d{1,18}(\\.\\d{1,18})?";
        if (!constants(rule.count()).allMatch(count -> count.matches(number))) {
            faults.accept(place + ", count must be a whole number, or with scale a decimal");
        }
    }

    private static Stream<String> constants(List<ValueSource> sources) {
        return sources.stream()
                .filter(source -> source.origin() == ValueSource.Origin.CONSTANT)
                .map(ValueSource::text);
    }

    private <T> Optional<T> inherit(Section counter, String key, Function<JsonNode, T> parser) {
        return value(counter.node().has(key) ? counter : topic, key, parser);
    }

    private <T> Optional<T> value(Section section, String key, Function<JsonNode, T> parser) {
        try {
            return Optional.ofNullable(section.node().get(key)).map(parser);
        } catch (SettingException e) {
            faults.accept(section.place() + ", " + key + " " + e.getMessage());
            return Optional.empty();
        }
    }

    private void checkKeys(Section section, List<String> known) {
        if (!section.node().isObject() && !section.node().isNull()) {
            faults.accept(section.place() + " must hold keys such as entity and event");
        }
        section.node().forEachEntry((key, unused) -> {
            if (!known.contains(key)) {
                faults.accept(section.place() + " has the unknown key " + key + Suggestion.clause(key, known));
            }
        });
    }

    private static List<ValueSource> paths(String... paths) {
        return Stream.of(paths).map(ValueSource::path).toList();
    }
}
