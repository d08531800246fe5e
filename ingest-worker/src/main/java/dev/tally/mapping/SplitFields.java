package dev.tally.mapping;

import dev.tally.event.Series;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The split fields that some mappings give each kind, and every value that counts can lie under.
 *
 * @param byKind holds only the kinds that have splits
 * @param breakdowns the kinds that have each breakdown, by its field
 */
public record SplitFields(
        SortedMap<String, SortedMap<String, SortedSet<String>>> byKind,
        SortedMap<String, SortedSet<String>> breakdowns) {

    public static SplitFields of(Collection<Mapping> mappings) {
        SortedMap<String, SortedMap<String, SortedSet<String>>> byKind = new TreeMap<>();
        SortedMap<String, SortedSet<String>> breakdowns = new TreeMap<>();
        mappings.stream().flatMap(Mapping::counters).forEach(rule -> {
            for (Breakdown breakdown : rule.breakdowns()) {
                breakdowns
                        .computeIfAbsent(breakdown.field(), unused -> new TreeSet<>())
                        .add(rule.kind());
            }
            for (Split split : rule.splits()) {
                add(byKind.computeIfAbsent(rule.kind(), unused -> new TreeMap<>()), split.field(), split.values());
            }
        });
        return new SplitFields(byKind, breakdowns);
    }

    public static SplitFields union(Collection<SplitFields> parts) {
        SortedMap<String, SortedMap<String, SortedSet<String>>> byKind = new TreeMap<>();
        SortedMap<String, SortedSet<String>> breakdowns = new TreeMap<>();
        for (SplitFields part : parts) {
            part.breakdowns.forEach((field, kinds) ->
                    breakdowns.computeIfAbsent(field, unused -> new TreeSet<>()).addAll(kinds));
            part.byKind.forEach((kind, fields) -> fields.forEach(
                    (field, values) -> add(byKind.computeIfAbsent(kind, unused -> new TreeMap<>()), field, values)));
        }
        return new SplitFields(byKind, breakdowns);
    }

    /** The values of each field of one kind, or with null of all kinds. */
    public SortedMap<String, SortedSet<String>> valuesIn(@Nullable String kind) {
        SortedMap<String, SortedSet<String>> fields = new TreeMap<>();
        byKind.forEach((name, ofKind) -> {
            if (kind == null || kind.equals(name)) {
                ofKind.forEach((field, values) -> add(fields, field, values));
            }
        });
        return fields;
    }

    /** The breakdowns of one kind, or with null of all kinds. */
    public List<String> breakdownsOf(@Nullable String kind) {
        return breakdowns.entrySet().stream()
                .filter(kinds -> kind == null || kinds.getValue().contains(kind))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The kinds that have the field, as a split or as a breakdown. */
    public SortedSet<String> kindsWith(String field) {
        SortedSet<String> kinds = new TreeSet<>(breakdowns.getOrDefault(field, Collections.emptySortedSet()));
        byKind.forEach((kind, fields) -> {
            if (fields.containsKey(field)) {
                kinds.add(kind);
            }
        });
        return kinds;
    }

    private static void add(SortedMap<String, SortedSet<String>> fields, String field, Collection<String> values) {
        fields.computeIfAbsent(field, unused -> new TreeSet<>(Set.of(Series.OTHER)))
                .addAll(values);
    }
}
