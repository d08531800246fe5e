package dev.tally.store;

import dev.tally.mapping.CounterRule;
import dev.tally.mapping.Limits;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.Uniques;
import dev.tally.store.Switches.Rule;
import dev.tally.store.Switches.Switch;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** What a worker records about visitors when it takes up partitions. */
public final class Switching {
    private final Layout layout;
    private final List<ShardState> states;
    private final Instant now;
    private final Switches held;

    /** @param now by the worker's clock */
    public Switching(Layout layout, List<ShardState> states, Instant now) {
        this.layout = layout;
        this.states = states;
        this.now = now;
        held = states.stream().map(ShardState::switches).reduce(Switches.NONE, Switches::orNewer);
    }

    /**
     * What the shards should hold from now on.
     *
     * @param former the mappings that have counted these partitions until now. In a rolling restart, one goes on after
     *     another worker has recorded the switch, which is then recorded again.
     */
    public Switches to(String mapping, Collection<String> former) {
        List<Rule> rules = rulesOf(mapping);
        List<List<Rule>> overtaken = former.stream()
                .map(Switching::rulesOf)
                .filter(old -> !old.equals(rules) && !old.equals(held.current()))
                .distinct()
                .toList();
        if (overtaken.isEmpty() && rules.equals(held.current())) {
            return held;
        }
        boolean counted = holdsCounts() || !former.isEmpty();
        long from = counted ? lastFresh() : 0;
        long to = counted ? endOfCounting().toEpochMilli() : 0;
        Stream<Switch> news =
                Stream.concat(overtaken.stream(), Stream.of(rules)).map(each -> new Switch(from, to, each));
        return new Switches(Stream.concat(held.all().stream(), news).toList());
    }

    /**
     * A shard that was made again may have left sketches that nothing names, and is to look for them.
     *
     * @param hasCommits whether workers of this name have ever counted, which tells a lost store from a new one
     */
    public void record(Switches switches, List<Step> stepByShard, BooleanSupplier hasCommits) {
        boolean remade = !held.equals(Switches.NONE)
                || (!switches.equals(Switches.NONE) && !holdsCounts() && hasCommits.getAsBoolean());
        for (ShardState state : states) {
            Step step = stepByShard.get(state.shard());
            if (!switches.equals(state.switches())) {
                step.set(Switches.FIELD, switches.text());
            }
            if (remade && state.switches().equals(Switches.NONE)) {
                SketchUpkeep.seekStrays(step);
            }
        }
    }

    private boolean holdsCounts() {
        return states.stream().anyMatch(state -> state.contents().newestMonth().isPresent());
    }

    private long lastFresh() {
        return states.stream()
                .flatMap(state -> state.freshMillis().values().stream().min(Comparator.naturalOrder()).stream())
                .reduce(0L, Math::max);
    }

    /** Nothing counted so far is of a later day, even if one clock is slow or events are dated a little ahead. */
    public Instant endOfCounting() {
        Instant latest =
                states.stream().map(state -> state.contents().serverTime()).reduce(now, Switching::later);
        Instant horizon = latest.plus(Duration.ofHours(Limits.HOURS_AHEAD));
        return states.stream()
                .flatMap(state -> state.contents().sizes().keySet().stream())
                .filter(Keys::isLive)
                .map(name -> layout.periods()
                        .date(Keys.periodOf(layout.periods(), name))
                        .atStartOfDay(layout.zone())
                        .toInstant())
                .filter(day -> !day.isAfter(horizon))
                .reduce(latest, Switching::later);
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }

    private static List<Rule> rulesOf(String mapping) {
        return Mapping.hasExtras(mapping) ? rulesOf(Mapping.fromJson(mapping)) : List.of();
    }

    static List<Rule> rulesOf(Mapping mapping) {
        return mapping.counters()
                .flatMap(Switching::rulesOf)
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
