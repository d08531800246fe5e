package dev.tally.query;

import dev.tally.event.Series;
import dev.tally.store.CounterSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sums addends by group and period, and hands on each entity as it ends. */
final class Collector implements CounterSource.Visitor {
    private static final int MAX_GROUPS_KEPT = 10_000;

    private final Timeline timeline;
    private final List<String> by;
    private final Map<Series, Series> groups = new HashMap<>();
    private final int firstPeriod;
    private final Consumer<EntityCounts> next;
    private Map<Series, Counter> counters = new HashMap<>();
    private String entity = "";
    private @Nullable Counter recent;
    private @Nullable Series recentSeries;

    Collector(Timeline timeline, List<String> by, Consumer<EntityCounts> next) {
        this.timeline = timeline;
        this.firstPeriod = timeline.periods().first(timeline.range().from());
        this.by = by;
        this.next = next;
    }

    @Override
    public void beginEntity(String entity) {
        this.entity = entity;
        counters = new HashMap<>();
        recent = null;
    }

    @Override
    public void add(Series series, int period, long addend) {
        Counter counter = recent;
        if (counter == null || !series.equals(recentSeries)) {
            counter = counters.computeIfAbsent(groupOf(series), Counter::new);
            recentSeries = series;
            recent = counter;
        }
        (period < firstPeriod ? counter.previous() : counter.current()).add(timeline.key(period), addend);
    }

    private Series groupOf(Series series) {
        if (by.isEmpty()) {
            return series.groupedBy(by);
        }
        if (groups.size() == MAX_GROUPS_KEPT) {
            groups.clear();
        }
        return groups.computeIfAbsent(series, unused -> series.groupedBy(by));
    }

    @Override
    public void endEntity() {
        next.accept(EntityCounts.of(entity, counters.values()));
    }
}
