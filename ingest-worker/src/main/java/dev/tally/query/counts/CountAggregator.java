package dev.tally.query.counts;

import dev.tally.event.Series;
import dev.tally.query.question.Timeline;
import dev.tally.store.read.CounterSource;
import dev.tally.support.BoundedCache;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sums addends by group and period, and hands on each entity as it ends: one with very many counters in parts. */
final class CountAggregator implements CounterSource.Visitor {
    private final Timeline timeline;
    private final List<String> by;
    private final BoundedCache<Series, Series> groups;
    private final @Nullable Timeline previous;
    private final Consumer<EntityCounts> consumer;
    private EntityCounterSet counters = new EntityCounterSet();
    private String entity = "";
    private @Nullable SeriesCounts recent;
    private @Nullable Series recentSeries;

    CountAggregator(Timeline timeline, @Nullable Timeline previous, List<String> by, Consumer<EntityCounts> consumer) {
        this.timeline = timeline;
        this.previous = previous;
        this.by = by;
        this.groups = new BoundedCache<>(series -> series.groupedBy(by));
        this.consumer = consumer;
    }

    @Override
    public void beginEntity(String entity) {
        this.entity = entity;
        counters = new EntityCounterSet();
        recent = null;
    }

    @Override
    public void add(Series series, int period, long addend) {
        // Compared with the year before, a period may be in neither range, or in both.
        if (timeline.covers(period)) {
            add(series, false, timeline.key(period), addend);
        }
        if (previous != null && previous.covers(period)) {
            add(series, true, previous.key(period), addend);
        }
    }

    private void add(Series series, boolean isPrevious, int key, long addend) {
        SeriesCounts counter = recent;
        if (counter == null || !series.equals(recentSeries)) {
            Series group = groupOf(series);
            counter = counters.of(group);
            if (counter == null) {
                counters.spill(group, isPrevious, key, addend);
                return;
            }
            recentSeries = series;
            recent = counter;
        }
        (isPrevious ? counter.previous() : counter.current()).add(key, addend);
    }

    private Series groupOf(Series series) {
        return by.isEmpty() ? series.groupedBy(by) : groups.get(series);
    }

    @Override
    public void endEntity() {
        counters.drain(part -> consumer.accept(EntityCounts.of(entity, part)));
    }
}
