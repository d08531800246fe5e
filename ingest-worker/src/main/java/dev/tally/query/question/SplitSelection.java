package dev.tally.query.question;

import dev.tally.event.Series;
import dev.tally.fault.Suggestion;
import dev.tally.mapping.SplitFields;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.RecordedMappings;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a question filters and groups by split fields.
 *
 * @param where a count must have one of the values of each field
 * @param by in the order asked; counts are summed over every other field
 * @param groups into how many one event's counts can fall, once checked against a store
 * @param unlisted known once checked against a store
 * @param breakdown the one among the fields that is a breakdown, known once checked against a store
 */
public record SplitSelection(
        Map<String, Set<String>> where,
        List<String> by,
        int groups,
        Set<Unlisted> unlisted,
        @Nullable BreakdownField breakdown) {
    /** A breakdown, and the kinds that have a field of its name. */
    public record BreakdownField(String name, Set<String> kinds) {}

    public SplitSelection(Map<String, Set<String>> where, List<String> by, int groups, Set<Unlisted> unlisted) {
        this(where, by, groups, unlisted, null);
    }

    public static final SplitSelection NONE = new SplitSelection(Map.of(), List.of(), 1, Set.of());

    /**
     * Values that the question tells apart, but that some mapping counted as "other".
     *
     * @param until that mapping has counted no event of a later day; null if it may have
     */
    public record Unlisted(
            String kind,
            String field,
            SortedSet<String> values,
            @Nullable Instant until) {}

    /** Takes conditions as {@code field=value}, and fields alone or between commas. */
    public static SplitSelection parse(List<String> conditions, List<String> fields) {
        if (conditions.isEmpty() && fields.isEmpty()) {
            return NONE;
        }
        Map<String, Set<String>> where = new TreeMap<>();
        // A form sends an empty value for a field left blank.
        conditions.stream().filter(condition -> !condition.isEmpty()).forEach(condition -> {
            int equals = condition.indexOf('=');
            if (equals < 1 || equals == condition.length() - 1) {
                throw new BadParameterException("where", "must be a field and a value, such as device=mobile");
            }
            where.computeIfAbsent(condition.substring(0, equals).strip(), unused -> new HashSet<>())
                    .add(condition.substring(equals + 1).strip());
        });
        List<String> by = fields.stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(String::strip)
                .filter(field -> !field.isEmpty())
                .distinct()
                .toList();
        return new SplitSelection(where, by, 1, Set.of());
    }

    public boolean isEmpty() {
        return where.isEmpty() && by.isEmpty();
    }

    /** Refuses a field or value that no mapping of the store has listed, which would pass for zero or for all "other". */
    public SplitSelection on(CounterSource source, @Nullable String kind) {
        if (isEmpty()) {
            return this;
        }
        RecordedMappings mappings = source.mappings(
                held -> held.isRecent() && validate(held.splitFields(), kind).isEmpty());
        SplitFields known = mappings.splitFields();
        Optional<BadParameterException> error = validate(known, kind);
        if (error.isPresent()) {
            throw error.get();
        }
        Map<String, SortedSet<String>> listed = known.valuesIn(kind);
        List<String> breakdowns = known.breakdownsOf(kind).stream()
                .filter(field -> by.contains(field) || where.containsKey(field))
                .toList();
        if (breakdowns.size() > 1) {
            throw new BadParameterException(
                    by.isEmpty() ? "where" : "by",
                    "cannot combine " + String.join(" and ", breakdowns) + ", as each breakdown is counted by itself");
        }
        // The values of a breakdown are not known in advance. As with events, an answer lists the largest.
        breakdowns.forEach(field -> listed.put(field, new TreeSet<>(Set.of(Series.OTHER))));
        // The cast stops at the greatest int.
        int most = (int) by.stream()
                .mapToDouble(field -> where.getOrDefault(field, Objects.requireNonNull(listed.get(field)))
                        .size())
                .reduce(1, (a, b) -> a * b);
        return new SplitSelection(
                where,
                by,
                most,
                unlistedIn(mappings, known),
                breakdowns.isEmpty()
                        ? null
                        : new BreakdownField(breakdowns.get(0), known.kindsWith(breakdowns.get(0))));
    }

    private Set<Unlisted> unlistedIn(RecordedMappings mappings, SplitFields ever) {
        SplitFields current = mappings.splitFields(entry -> entry.use() == RecordedMappings.Use.NOW);
        Set<Unlisted> found = new HashSet<>();
        for (RecordedMappings.Entry entry : mappings.entries()) {
            if (entry.use() != RecordedMappings.Use.NEVER) {
                entry.splitFields()
                        .byKind()
                        .forEach((kind, fields) -> fields.forEach((field, listed) -> {
                            SortedSet<String> values = distinguishedValues(field, current.valuesIn(kind));
                            values.retainAll(ever.valuesIn(kind).getOrDefault(field, listed));
                            values.removeAll(listed);
                            if (!values.isEmpty()) {
                                found.add(new Unlisted(kind, field, values, entry.until()));
                            }
                        }));
            }
        }
        return found;
    }

    /** "Other" means none of the values that are listed now, so asking for it tells all those apart. */
    private SortedSet<String> distinguishedValues(String field, Map<String, SortedSet<String>> current) {
        SortedSet<String> values = new TreeSet<>(where.getOrDefault(field, Set.of()));
        if (values.isEmpty() ? by.contains(field) : values.contains(Series.OTHER)) {
            values.addAll(current.getOrDefault(field, Collections.emptySortedSet()));
        }
        return values;
    }

    /** As a {@link CounterSource.Selection} takes them. */
    public Map<String, Set<String>> breakdownsToRead() {
        return breakdown == null ? Map.of() : Map.of(breakdown.name(), where.getOrDefault(breakdown.name(), Set.of()));
    }

    /** Those of {@code where}, and "other" if a wanted value may lie there. */
    public Map<String, Set<String>> valuesToRead() {
        if (unlisted.isEmpty()) {
            return where;
        }
        Map<String, Set<String>> wider = new HashMap<>(where);
        unlisted.forEach(each -> wider.computeIfPresent(
                each.field(),
                (field, values) ->
                        Stream.concat(values.stream(), Stream.of(Series.OTHER)).collect(Collectors.toSet())));
        return wider;
    }

    private Optional<BadParameterException> validate(SplitFields known, @Nullable String kind) {
        Map<String, SortedSet<String>> listed = known.valuesIn(kind);
        List<String> breakdowns = known.breakdownsOf(kind);
        for (String field : by) {
            if (!listed.containsKey(field) && !breakdowns.contains(field)) {
                return Optional.of(unknownField("by", field, kind, known));
            }
        }
        for (Map.Entry<String, Set<String>> wanted : where.entrySet()) {
            if (breakdowns.contains(wanted.getKey())) {
                continue;
            }
            Set<String> values = listed.get(wanted.getKey());
            if (values == null) {
                return Optional.of(unknownField("where", wanted.getKey(), kind, known));
            }
            for (String value : wanted.getValue()) {
                if (!values.contains(value)) {
                    return Optional.of(unlistedValue(wanted.getKey(), value, values));
                }
            }
        }
        return Optional.empty();
    }

    private static BadParameterException unknownField(
            String parameter, String field, @Nullable String kind, SplitFields known) {
        String problem = "names " + field + ", which is no split field of " + (kind == null ? "this store" : kind);
        Set<String> fields = new TreeSet<>(known.valuesIn(kind).keySet());
        fields.addAll(known.breakdownsOf(kind));
        if (!fields.isEmpty()) {
            return new BadParameterException(parameter, problem + choices(field, fields));
        }
        Set<String> kinds = new TreeSet<>(known.byKind().keySet());
        known.breakdowns().values().forEach(kinds::addAll);
        return new BadParameterException(
                parameter,
                kinds.isEmpty()
                        ? problem + ": no worker has counted it under a mapping with split or breakdown"
                        : problem + ": only these kinds have splits: " + String.join(", ", kinds));
    }

    private static BadParameterException unlistedValue(String field, String value, Collection<String> values) {
        return new BadParameterException(
                "where",
                value.contains(",")
                        ? "takes one value at a time: repeat it for several"
                        : "names " + value + ", which no mapping lists for " + field + ", so it counts as "
                                + Series.OTHER + choices(value, values));
    }

    public static String choices(String typed, Collection<String> known) {
        String suggestion = Suggestion.clause(typed, known);
        return suggestion.isEmpty() ? ": take one of " + String.join(", ", known) : suggestion;
    }
}
