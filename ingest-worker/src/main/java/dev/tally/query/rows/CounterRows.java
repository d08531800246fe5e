package dev.tally.query.rows;

import dev.tally.event.Series;
import dev.tally.query.counts.PeriodSums;
import dev.tally.query.counts.Query;
import dev.tally.query.counts.SeriesCounts;
import dev.tally.query.question.Timeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of a query's counters: one for each count that is not zero, with those of the previous period first. */
public record CounterRows(Query query, String lastColumn) {
    private static final int FIRST_SPLIT_COLUMN = 3;

    public static CounterRows ofCounts(Query query) {
        return new CounterRows(query, "count");
    }

    public static CounterRows ofVisitors(Query query) {
        return new CounterRows(query, "estimatedVisitors");
    }

    public List<String> columns() {
        List<String> columns = new ArrayList<>(List.of("kind", "entity", "event", "period", lastColumn));
        columns.addAll(FIRST_SPLIT_COLUMN, query.splits().by());
        return columns;
    }

    /** Takes the empty id for a sum over entities. */
    public void forEach(String entity, SeriesCounts counter, Consumer<@Nullable Object[]> next) {
        Timeline previous = query.previous();
        if (previous != null) {
            forEach(entity, counter.series(), previous, counter.previous(), next);
        }
        forEach(entity, counter.series(), query.timeline(), counter.current(), next);
    }

    private void forEach(
            String entity, Series series, Timeline timeline, PeriodSums sums, Consumer<@Nullable Object[]> next) {
        List<String> by = query.splits().by();
        @Nullable Object[] names = {series.kind(), entity.isEmpty() ? null : entity, series.event()};
        @Nullable Object[] row = Arrays.copyOf(names, names.length + by.size() + 2);
        for (int i = 0; i < by.size(); i++) {
            row[FIRST_SPLIT_COLUMN + i] = series.valueOf(by.get(i));
        }
        sums.forEachNonZero((count, key) -> {
            row[row.length - 2] = timeline.label(key);
            row[row.length - 1] = count;
            next.accept(row.clone());
        });
    }
}
