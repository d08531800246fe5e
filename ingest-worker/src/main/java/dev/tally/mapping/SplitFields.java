package dev.tally.mapping;

import dev.tally.event.Series;
import java.util.Collection;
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
 */
public record SplitFields(SortedMap<String, SortedMap<String, SortedSet<String>>> byKind) {

    public static SplitFields of(Collection<Mapping> mappings) {
        SortedMap<String, SortedMap<String, SortedSet<String>>> byKind = new TreeMap<>();
        mappings.stream().flatMap(Mapping::counters).forEach(rule -> {
            for (Split split : rule.splits()) {
                add(byKind.computeIfAbsent(rule.kind(), unused -> new TreeMap<>()), split.field(), split.values());
            }
        });
        return new SplitFields(byKind);
    }

    public static SplitFields union(Collection<SplitFields> parts) {
        SortedMap<String, SortedMap<String, SortedSet<String>>> byKind = new TreeMap<>();
        for (SplitFields part : parts) {
            part.byKind.forEach((kind, fields) -> fields.forEach(
                    (field, values) -> add(byKind.computeIfAbsent(kind, unused -> new TreeMap<>()), field, values)));
        }
        return new SplitFields(byKind);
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

    private static void add(SortedMap<String, SortedSet<String>> fields, String field, Collection<String> values) {
        fields.computeIfAbsent(field, unused -> new TreeSet<>(Set.of(Series.OTHER)))
                .addAll(values);
    }
}
