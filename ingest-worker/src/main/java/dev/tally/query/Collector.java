package dev.tally.query;

import dev.tally.event.Series;
import dev.tally.store.CounterSource;
import dev.tally.support.Memo;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sums addends by group and period, and hands on each entity as it ends: one with very many counters in parts. */
final class Collector implements CounterSource.Visitor {
    private final Timeline timeline;
    private final List<String> by;
    private final Memo<Series, Series> groups;
    private final int firstPeriod;
    private final Consumer<EntityCounts> next;
    private Counters counters = new Counters();
    private String entity = "";
    private @Nullable Counter recent;
    private @Nullable Series recentSeries;

    Collector(Timeline timeline, List<String> by, Consumer<EntityCounts> next) {
        this.timeline = timeline;
        this.firstPeriod = timeline.periods().first(timeline.range().from());
        this.by = by;
        this.groups = new Memo<>(series -> series.groupedBy(by));
        this.next = next;
    }

    @Override
    public void beginEntity(String entity) {
        this.entity = entity;
        counters = new Counters();
        recent = null;
    }

    @Override
    public void add(Series series, int period, long addend) {
        Counter counter = recent;
        if (counter == null || !series.equals(recentSeries)) {
            Series group = groupOf(series);
            counter = counters.of(group);
            if (counter == null) {
                counters.setAside(group, period < firstPeriod, timeline.key(period), addend);
                return;
            }
            recentSeries = series;
            recent = counter;
        }
        (period < firstPeriod ? counter.previous() : counter.current()).add(timeline.key(period), addend);
    }

    private Series groupOf(Series series) {
        return by.isEmpty() ? series.groupedBy(by) : groups.get(series);
    }

    @Override
    public void endEntity() {
        counters.drain(part -> next.accept(EntityCounts.of(entity, part)));
    }
}
