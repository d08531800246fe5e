package dev.tally.query;

import dev.tally.event.Series;
import dev.tally.query.Ranking.Row;
import dev.tally.store.CounterSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Sums each entity of a scan, and holds on to the best so far. One id under two kinds is two entities. */
final class Leaders implements CounterSource.Visitor {
    private final int limit;
    private final PriorityQueue<Row> worstFirst = new PriorityQueue<>(Ranking.ORDER.reversed());
    private final Map<String, Page> sumByKind = new HashMap<>();
    private String entity = "";
    // Addends come in runs of one series.
    private @Nullable Series recent;
    private Page recentSum = new Page(1);

    Leaders(int limit) {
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
            recentSum = sumByKind.computeIfAbsent(series.kind(), unused -> new Page(1));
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
