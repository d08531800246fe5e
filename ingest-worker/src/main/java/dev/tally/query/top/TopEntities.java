package dev.tally.query.top;

import dev.tally.event.Series;
import dev.tally.query.counts.SumBlock;
import dev.tally.query.top.Ranking.Row;
import dev.tally.store.read.CounterSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Sums each entity of a scan, and holds on to the best so far. One id under two kinds is two entities. */
final class TopEntities implements CounterSource.Visitor {
    private final int limit;
    private final PriorityQueue<Row> worstFirst = new PriorityQueue<>(Ranking.ORDER.reversed());
    private final Map<String, SumBlock> sumByKind = new HashMap<>();
    private String entity = "";
    // Addends come in runs of one series.
    private @Nullable Series recent;
    private SumBlock recentSum = new SumBlock(1);

    TopEntities(int limit) {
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
            recentSum = sumByKind.computeIfAbsent(series.kind(), unused -> new SumBlock(1));
        }
        recentSum.add(0, addend);
    }

    @Override
    public void endEntity() {
        sumByKind.forEach((kind, sum) -> {
            if (!sum.isZero(0)) {
                offer(new Row(kind, entity, sum.exact(0)));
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

    List<Row> inOrder() {
        return worstFirst.stream().sorted(Ranking.ORDER).toList();
    }
}
