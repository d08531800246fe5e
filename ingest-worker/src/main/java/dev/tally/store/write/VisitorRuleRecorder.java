package dev.tally.store.write;

import dev.tally.mapping.Mapping;
import dev.tally.mapping.RecordLimits;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Layout;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.format.VisitorRuleHistory.Rule;
import dev.tally.store.format.VisitorRuleHistory.Switch;
import dev.tally.store.shard.ShardState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What a worker records about visitors when it takes up partitions. */
public final class VisitorRuleRecorder {
    private final Layout layout;
    private final List<ShardState> states;
    private final Instant now;
    private final VisitorRuleHistory held;

    /** @param now by the worker's clock */
    public VisitorRuleRecorder(Layout layout, List<ShardState> states, Instant now) {
        this.layout = layout;
        this.states = states;
        this.now = now;
        held = states.stream()
                .map(ShardState::ruleHistory)
                .reduce(VisitorRuleHistory.NONE, VisitorRuleHistory::orNewer);
    }

    /**
     * What the shards should hold from now on.
     *
     * @param former the mappings that have counted these partitions until now. In a rolling restart, one goes on after
     *     another worker has recorded the switch, which is then recorded again.
     */
    public VisitorRuleHistory to(String mapping, Collection<String> former) {
        List<Rule> rules = rulesOf(mapping);
        List<List<Rule>> overtaken = former.stream()
                .map(VisitorRuleRecorder::rulesOf)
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
        return new VisitorRuleHistory(Stream.concat(held.all().stream(), news).toList());
    }

    public void record(VisitorRuleHistory ruleHistory, List<ShardTransaction> stepByShard) {
        for (ShardState state : states) {
            ShardTransaction transaction = stepByShard.get(state.shard());
            if (!ruleHistory.equals(state.ruleHistory())) {
                transaction.set(VisitorRuleHistory.FIELD, ruleHistory.text());
            }
        }
    }

    private boolean holdsCounts() {
        return states.stream().anyMatch(state -> state.inventory().newestMonth().isPresent());
    }

    private long lastFresh() {
        return states.stream()
                .flatMap(state -> state.freshMillis().values().stream().min(Comparator.naturalOrder()).stream())
                .reduce(0L, Math::max);
    }

    /** Nothing counted so far is of a later day, even if one clock is slow or events are dated a little ahead. */
    public Instant endOfCounting() {
        Instant latest =
                states.stream().map(state -> state.inventory().serverTime()).reduce(now, VisitorRuleRecorder::later);
        Instant horizon = latest.plus(Duration.ofHours(RecordLimits.HOURS_AHEAD));
        return states.stream()
                .flatMap(state -> state.inventory().sizes().keySet().stream())
                .filter(KeyNames::isLive)
                .map(name -> layout.periods()
                        .date(KeyNames.periodOf(layout.periods(), name))
                        .atStartOfDay(layout.zone())
                        .toInstant())
                .filter(day -> !day.isAfter(horizon))
                .reduce(latest, VisitorRuleRecorder::later);
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }

    private static List<Rule> rulesOf(String mapping) {
        return Mapping.hasExtras(mapping) ? VisitorRuleHistory.rulesOf(Mapping.fromJson(mapping)) : List.of();
    }
}
