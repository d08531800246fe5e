package dev.tally.query.top;

import dev.tally.event.Series;
import dev.tally.query.counts.Query;
import dev.tally.query.counts.SumBlock;
import dev.tally.query.question.Timeline;
import dev.tally.query.top.Ranking.Row;
import dev.tally.store.format.HashFields;
import dev.tally.store.read.CounterSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Sums each entity that is read, and holds on to the best so far. One id under two kinds is two entities. */
final class TopEntities implements CounterSource.Visitor {
    private static final int COUNT = 0;
    private static final int PREVIOUS = 1;

    private final Timeline timeline;
    private final @Nullable Timeline previous;
    private final int limit;
    private final PriorityQueue<Row> worstFirst = new PriorityQueue<>(Ranking.ORDER.reversed());
    private final Map<String, SumBlock> sumByKind = new HashMap<>();
    private String entity = "";
    // Addends come in runs of one series.
    private @Nullable Series recent;
    private SumBlock recentSum = new SumBlock(2);

    TopEntities(Query query, int limit) {
        timeline = query.timeline();
        previous = query.previous();
        this.limit = limit;
    }

    @Override
    public void beginEntity(String entity) {
        this.entity = entity;
        sumByKind.clear();
        recent = null;
    }

    @Override
    public void add(Series series, int period, long addend) {
        if (!series.equals(recent)) {
            recent = series;
            recentSum = sumByKind.computeIfAbsent(series.kind(), unused -> new SumBlock(2));
        }
        if (previous == null || timeline.covers(period)) {
            recentSum.add(COUNT, addend);
        }
        if (previous != null && previous.covers(period)) {
            recentSum.add(PREVIOUS, addend);
        }
    }

    @Override
    public void endEntity() {
        if (entity.equals(HashFields.TOTAL)) {
            return;
        }
        sumByKind.forEach((kind, sum) -> {
            if (!sum.isZero(COUNT) || !sum.isZero(PREVIOUS)) {
                offer(new Row(kind, entity, sum.exact(COUNT), previous == null ? null : sum.exact(PREVIOUS)));
            }
        });
    }

    private void offer(Row row) {
        if (worstFirst.size() == limit) {
            if (Ranking.ORDER.compare(row, worstFirst.element()) > 0) {
                return;
            }
            worstFirst.remove();
        }
        worstFirst.add(row);
    }

    /** Whether the list is full, and every row ranks above any entity with this score. */
    boolean lastRowExceeds(double score) {
        return worstFirst.size() == limit && worstFirst.element().score().doubleValue() > score;
    }

    List<Row> inOrder() {
        return worstFirst.stream().sorted(Ranking.ORDER).toList();
    }
}
