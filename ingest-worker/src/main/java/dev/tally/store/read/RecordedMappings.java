package dev.tally.store.read;

import dev.tally.event.Partition;
import dev.tally.mapping.CounterRule;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.SplitFields;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.shard.ShardState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The mappings that a store has recorded, which say what kinds and splits a query can name.
 *
 * @param staleVisitors as {@link StoreOrigin} has them
 * @param readNanos when they were read, by {@link System#nanoTime}
 */
public record RecordedMappings(List<Entry> entries, Set<Integer> staleVisitors, long readNanos) {
    private static final Duration RECENT = Duration.ofSeconds(1);

    /** Whether a partition has been counted under a mapping. */
    public enum Use {
        NEVER,
        FORMERLY,
        NOW
    }

    /** A mapping has counted no event of a later day than {@code until}, which is null if it is in use or unknown. */
    public record Entry(
            Set<String> kinds,
            SplitFields splitFields,
            List<VisitorRuleHistory.Rule> visitorRules,
            Use use,
            @Nullable Instant until) {
        public Entry(Mapping mapping, Set<String> topicsRead, Use use, @Nullable Instant until) {
            this(
                    kindsOf(mapping, topicsRead),
                    SplitFields.of(List.of(mapping)),
                    VisitorRuleHistory.rulesOf(mapping),
                    use,
                    until);
        }

        /** Every mapping has rules for the topics that it does not name, but there may be no such topic. */
        private static Set<String> kindsOf(Mapping mapping, Set<String> topicsRead) {
            boolean allNamed =
                    !topicsRead.isEmpty() && mapping.topics().keySet().containsAll(topicsRead);
            return mapping.topics().entrySet().stream()
                    .filter(topic -> !allNamed || !topic.getKey().equals(Mapping.OTHER_TOPICS))
                    .flatMap(topic -> topic.getValue().counters().stream())
                    .map(CounterRule::kind)
                    .collect(Collectors.toSet());
        }
    }

    public RecordedMappings(List<Entry> entries) {
        this(entries, Set.of(), System.nanoTime());
    }

    static RecordedMappings of(ShardState state, String storeName) {
        // A replayed record is read under the rules of the topic that it came from.
        Set<String> topics = state.positions().keySet().stream()
                .map(Partition::topic)
                .filter(topic -> !topic.equals(storeName + ".replay"))
                .collect(Collectors.toSet());
        Map<String, Use> uses = uses(state);
        List<Entry> entries = new ArrayList<>();
        state.mappings().forEach((id, json) -> {
            Use use = uses.getOrDefault(id, Use.NEVER);
            Instant until = use == Use.NOW ? null : state.marks().until().get(id);
            entries.add(new Entry(Mapping.fromJson(json), topics, use, until));
        });
        return new RecordedMappings(
                entries,
                Objects.requireNonNullElse(state.origin(), StoreOrigin.UNKNOWN).staleVisitors(),
                System.nanoTime());
    }

    /** By the id of each mapping that a partition is or was counted under. */
    private static Map<String, Use> uses(ShardState state) {
        Map<String, Use> uses = new HashMap<>();
        Stream.concat(
                        state.positions().values().stream(),
                        state.former().values().stream().flatMap(List::stream))
                .flatMap(position -> position.history().spans().stream())
                .forEach(span -> uses.put(span.mappingId(), Use.FORMERLY));
        state.positions().forEach((partition, position) -> {
            List<MappingHistory.Span> spans = position.history().spans();
            // A partition that workers no longer read keeps its position, but has no freshness.
            if (!spans.isEmpty() && state.freshMillis().containsKey(partition)) {
                uses.put(spans.get(spans.size() - 1).mappingId(), Use.NOW);
            }
        });
        return uses;
    }

    public boolean isRecent() {
        return System.nanoTime() - readNanos < RECENT.toNanos();
    }

    /** One list for each mapping that a partition is being counted under. */
    public List<List<VisitorRuleHistory.Rule>> visitorRulesInUse() {
        return entries.stream()
                .filter(entry -> entry.use() == Use.NOW)
                .map(Entry::visitorRules)
                .toList();
    }

    public boolean hasKind(String kind) {
        return entries.stream().anyMatch(entry -> entry.kinds().contains(kind));
    }

    public SortedSet<String> kinds() {
        return entries.stream().flatMap(entry -> entry.kinds().stream()).collect(Collectors.toCollection(TreeSet::new));
    }

    public SplitFields splitFields() {
        return splitFields(entry -> true);
    }

    public SplitFields splitFields(Predicate<Entry> wanted) {
        return SplitFields.union(
                entries.stream().filter(wanted).map(Entry::splitFields).toList());
    }
}
