package dev.tally.store.format;

import dev.tally.event.Series;
import dev.tally.mapping.CounterRule;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.Uniques;
import dev.tally.store.format.Coverage.Hole;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When visitors were switched on and off, oldest first. Every shard has a copy, once they have ever been on.
 *
 * @param inUse for a reader, the rules of each mapping in use. In a rolling restart, some precede the last switch.
 * @param stale for a reader, the dates of the sketches that a recount could not make anew
 */
public record VisitorRuleHistory(List<Switch> all, List<List<Rule>> inUse, Set<Integer> stale) {
    public static final VisitorRuleHistory NONE = new VisitorRuleHistory(List.of());
    public static final String FIELD = "uvSwitches";

    public VisitorRuleHistory(List<Switch> all, List<List<Rule>> inUse) {
        this(all, inUse, Set.of());
    }

    public VisitorRuleHistory(List<Switch> all) {
        this(all, List.of());
    }

    /** Visitors are counted for this kind and event, or for all its events if that is empty. */
    public record Rule(String kind, String event, boolean byDay) {
        /** A null kind or no events mean any. */
        public boolean meets(@Nullable String wantedKind, List<String> events) {
            return (wantedKind == null || wantedKind.equals(kind))
                    && (event.isEmpty() || events.isEmpty() || events.contains(event));
        }

        public boolean covers(Series series) {
            return meets(series.kind(), List.of(series.event()));
        }

        public String text() {
            return "\t" + kind + "\t" + event + "\t" + (byDay ? "day" : "month");
        }
    }

    /** Records before {@code from} were counted under the earlier rules, and those after {@code to} under these. */
    public record Switch(long from, long to, List<Rule> rules) {
        private String line() {
            return from + "\t" + to + rules.stream().map(Rule::text).collect(Collectors.joining()) + "\n";
        }

        private static Switch parse(String line) {
            String[] words = line.split("\t", -1);
            List<Rule> rules = new ArrayList<>();
            for (int i = 2; i < words.length; i += 3) {
                rules.add(new Rule(words[i], words[i + 1], words[i + 2].equals("day")));
            }
            return new Switch(Long.parseLong(words[0]), Long.parseLong(words[1]), rules);
        }
    }

    public static VisitorRuleHistory parse(String text) {
        return text.isEmpty()
                ? NONE
                : new VisitorRuleHistory(text.lines().map(Switch::parse).toList());
    }

    public String text() {
        return all.stream().map(Switch::line).collect(Collectors.joining());
    }

    /** Copies only grow, so the longer is the newer. */
    public VisitorRuleHistory orNewer(VisitorRuleHistory other) {
        return other.all.size() > all.size() ? other : this;
    }

    public List<Rule> current() {
        return all.isEmpty() ? List.of() : all.get(all.size() - 1).rules();
    }

    public Stream<Rule> rules() {
        return all.stream().flatMap(each -> each.rules().stream());
    }

    /** Whether such a rule was in force at this time or later. */
    public boolean anySince(Instant time, Predicate<Rule> chosen) {
        for (int i = 0; i < all.size(); i++) {
            boolean endedBefore = i + 1 < all.size() && all.get(i + 1).to() <= Math.max(0, time.toEpochMilli());
            if (!endedBefore && all.get(i).rules().stream().anyMatch(chosen)) {
                return true;
            }
        }
        return false;
    }

    /** The times at which no such rule may have been in force. The last ends at {@link Instant#MAX} if none is now. */
    public List<Hole> without(Predicate<Rule> chosen) {
        List<Hole> holes = new ArrayList<>();
        boolean on = false;
        long offSince = 0;
        for (Switch each : all) {
            boolean wasOn = on;
            on = each.rules().stream().anyMatch(chosen);
            if (wasOn && !on) {
                offSince = each.from();
            } else if (on && !wasOn && each.to() > 0) {
                holes.add(new Hole(
                        offSince == 0 ? null : Instant.ofEpochMilli(offSince), Instant.ofEpochMilli(each.to())));
            }
        }
        if (!on) {
            holes.add(new Hole(offSince == 0 ? null : Instant.ofEpochMilli(offSince), Instant.MAX));
        } else if (inUse.stream().anyMatch(rules -> rules.stream().noneMatch(chosen))) {
            holes.add(new Hole(null, Instant.MAX));
        }
        return holes;
    }

    public static List<Rule> rulesOf(Mapping mapping) {
        return mapping.counters()
                .flatMap(VisitorRuleHistory::rulesOf)
                .distinct()
                .sorted(Comparator.comparing(Rule::text))
                .toList();
    }

    private static Stream<Rule> rulesOf(CounterRule counter) {
        Uniques uniques = counter.uniques();
        return uniques == null
                ? Stream.empty()
                : (uniques.events().isEmpty() ? Stream.of("") : uniques.events().stream())
                        .map(event -> new Rule(counter.kind(), event, uniques.byDay()));
    }
}
