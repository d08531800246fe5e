package dev.tally.query.visitors;

import dev.tally.event.Series;
import dev.tally.query.counts.PeriodSums;
import dev.tally.query.counts.Query;
import dev.tally.query.counts.SeriesCounts;
import dev.tally.query.question.Timeline;
import dev.tally.store.format.Sketch;
import dev.tally.store.format.SketchName;
import dev.tally.support.MemoryBudget;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The visitors of one entity, or of several together, merged by series and period. */
final class MergedVisitors {
    private record Cell(boolean previous, int key) {}

    private final Timeline timeline;
    private final @Nullable Timeline earlier;
    private final Map<Series, Map<Cell, Sketch>> sketches = new HashMap<>();
    private long charged;

    MergedVisitors(Query query) {
        timeline = query.timeline();
        earlier = query.previous();
    }

    void add(SketchName name, Sketch sketch) {
        int period = timeline.periods().first(name.firstDay());
        if (timeline.covers(period)) {
            add(new Cell(false, timeline.key(period)), name, sketch);
        }
        if (earlier != null && earlier.covers(period)) {
            add(new Cell(true, earlier.key(period)), name, sketch);
        }
    }

    private void add(Cell cell, SketchName name, Sketch sketch) {
        Sketch merged = sketches.computeIfAbsent(name.series(), unused -> new HashMap<>())
                .computeIfAbsent(cell, unused -> new Sketch());
        int before = merged.heapBytes();
        merged.addAll(sketch);
        charged += merged.heapBytes() - before;
        MemoryBudget.charge(merged.heapBytes() - before);
    }

    /** A total is the estimate for its periods merged, so it is less than their sum if anyone came back. Call it once. */
    List<SeriesCounts> estimates() {
        MemoryBudget.charge(-charged);
        return sketches.entrySet().stream()
                .map(series -> new SeriesCounts(
                        series.getKey(), sums(series.getValue(), false), sums(series.getValue(), true)))
                .toList();
    }

    private static PeriodSums sums(Map<Cell, Sketch> cells, boolean previous) {
        PeriodSums sums = new PeriodSums();
        Sketch all = new Sketch();
        cells.forEach((cell, sketch) -> {
            if (cell.previous() == previous) {
                sums.add(cell.key(), sketch.estimate());
                all.addAll(sketch);
            }
        });
        sums.replaceTotal(all.estimate());
        return sums;
    }
}
