package dev.tally.query;

import dev.tally.event.Series;
import dev.tally.store.CounterSource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sums addends by period, and hands on each entity as it ends. */
final class Collector implements CounterSource.Visitor {
    private final Timeline timeline;
    private final int firstPeriod;
    private final Consumer<EntityCounts> next;
    private Map<Series, Counter> counters = new HashMap<>();
    private String entity = "";
    private @Nullable Counter recent;

    Collector(Timeline timeline, Consumer<EntityCounts> next) {
        this.timeline = timeline;
        this.firstPeriod = timeline.periods().first(timeline.range().from());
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
        if (counter == null || !counter.series().equals(series)) {
            counter = counters.computeIfAbsent(series, Counter::new);
            recent = counter;
        }
        (period < firstPeriod ? counter.previous() : counter.current()).add(timeline.key(period), addend);
    }

    @Override
    public void endEntity() {
        next.accept(EntityCounts.of(entity, counters.values()));
    }
}
