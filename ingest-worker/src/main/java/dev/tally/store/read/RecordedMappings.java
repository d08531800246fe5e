package dev.tally.store.read;

import dev.tally.mapping.CounterRule;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.SplitFields;
import dev.tally.redis.Resp;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.write.VisitorRuleRecorder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The mappings that a store has recorded, which say what a question can name.
 *
 * @param readNanos when they were read, by {@link System#nanoTime}
 */
public record RecordedMappings(List<Entry> entries, long readNanos) {
    private static final Duration RECENT = Duration.ofSeconds(1);

    /** In the order of the numbers that {@code read-mappings.lua} gives. */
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
                    VisitorRuleRecorder.rulesOf(mapping),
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
        this(entries, System.nanoTime());
    }

    static RecordedMappings parse(List<?> reply, String storeName) {
        // A replayed record is read under the rules of the topic that it came from.
        Set<String> topics = Resp.list(reply.get(0)).stream()
                .map(Resp::text)
                .filter(topic -> !topic.equals(storeName + ".replay"))
                .collect(Collectors.toSet());
        return new RecordedMappings(Resp.list(reply.get(1)).stream()
                .map(fields -> entry(Resp.list(fields), topics))
                .toList());
    }

    private static Entry entry(List<?> fields, Set<String> topics) {
        Use use = Use.values()[(int) Resp.number(fields.get(1))];
        String until = Resp.text(fields.get(2));
        return new Entry(
                Mapping.fromJson(Resp.text(fields.get(0))),
                topics,
                use,
                use == Use.NOW || until.isEmpty() ? null : Instant.ofEpochMilli(Long.parseLong(until)));
    }

    public boolean isRecent() {
        return System.nanoTime() - readNanos < RECENT.toNanos();
    }

    /** One list for each mapping that a partition is being counted under. */
    List<List<VisitorRuleHistory.Rule>> visitorRulesInUse() {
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
