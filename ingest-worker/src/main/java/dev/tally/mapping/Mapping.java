package dev.tally.mapping;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Everything besides the store's zone that decides what a record counts.
 *
 * @param topics by name, with the rules for all others under {@link #OTHER_TOPICS}
 * @param schemas the site's own schemas, as JSON
 * @param registry whether schemas are looked up in a registry
 * @param duplicateWindow in offsets of one partition
 */
public record Mapping(
        Map<String, TopicRules> topics,
        WireFormat wire,
        List<String> schemas,
        boolean registry,
        int duplicateWindow,
        LookupTables tables,
        MappingVersion version) {
    public static final String OTHER_TOPICS = "*";
    public static final int DEFAULT_DUPLICATE_WINDOW = 20_000;

    /** Tally's own event, on every topic. */
    public static final Mapping DEFAULT =
            new Mapping(Map.of(), WireFormat.AUTO, List.of(), false, DEFAULT_DUPLICATE_WINDOW);

    public Mapping {
        Map<String, TopicRules> complete = new HashMap<>(topics);
        complete.computeIfAbsent(OTHER_TOPICS, unused -> RulesReader.ownEvent());
        topics = Map.copyOf(complete);
        schemas = schemas.stream().distinct().sorted().toList();
    }

    /** Of the current version, and without tables. */
    public Mapping(
            Map<String, TopicRules> topics,
            WireFormat wire,
            List<String> schemas,
            boolean registry,
            int duplicateWindow) {
        this(topics, wire, schemas, registry, duplicateWindow, LookupTables.NONE, MappingVersion.CURRENT);
    }

    /** A store's mapping, brought to the current version. That makes it another mapping, to be recorded as any is. */
    public Mapping upgraded() {
        return new Mapping(topics, wire, schemas, registry, duplicateWindow, tables, MappingVersion.CURRENT);
    }

    /** What a worker records if it is given the mapping with this stored text. */
    public static String upgradedText(String text) {
        return fromJson(text).upgraded().toJson();
    }

    public Mapping withTables(LookupTables others) {
        return new Mapping(topics, wire, schemas, registry, duplicateWindow, others, version);
    }

    /** The same mapping, whose tables are looked for there too. */
    public Mapping findingTablesIn(TableSource source) {
        return withTables(new LookupTables(tables.digests(), tables.source().or(source)));
    }

    public TopicRules rules(String topic) {
        return Objects.requireNonNull(topics.getOrDefault(topic, topics.get(OTHER_TOPICS)));
    }

    /** Those of every topic. */
    public Stream<CounterRule> counters() {
        return topics.values().stream().flatMap(rules -> rules.counters().stream());
    }

    public Mapping withRegistry() {
        return new Mapping(topics, wire, schemas, true, duplicateWindow, tables, version);
    }

    /** The text that a store keeps. Equal mappings give equal text. */
    public String toJson() {
        return MappingText.write(this);
    }

    public static Mapping fromJson(String text) {
        return MappingText.read(text);
    }

    /** The digests of the tables that these mapping texts name. */
    public static List<String> tableDigests(Collection<String> texts) {
        return texts.stream()
                .distinct()
                .filter(text -> text.contains("\"tables\""))
                .flatMap(text -> fromJson(text).tables().digests().values().stream())
                .distinct()
                .toList();
    }

    /** Whether the mapping with this text has splits or visitors. It is quick to say no. */
    public static boolean hasExtras(String text) {
        return (text.contains("\"split\"") || text.contains("\"uniques\""))
                && fromJson(text).counters().anyMatch(rule -> !rule.splits().isEmpty() || rule.uniques() != null);
    }
}
