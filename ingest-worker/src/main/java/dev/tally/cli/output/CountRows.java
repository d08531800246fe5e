package dev.tally.cli.output;

import dev.tally.event.Series;
import dev.tally.query.counts.EntityCounts;
import dev.tally.query.counts.EventNames;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.PeriodSums;
import dev.tally.query.counts.Query;
import dev.tally.query.counts.SeriesCounts;
import dev.tally.query.question.Timeline;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Prints a row for each counter that is not zero, with those of the previous period first. */
public final class CountRows implements AutoCloseable {
    private static final int FIRST_SPLIT_COLUMN = 3;

    private final Query query;
    private final Rows rows;
    /** Of those that the query names. */
    private final Set<String> countedEvents = new HashSet<>();

    private boolean empty = true;

    public CountRows(Query query, FormatOption format, PrintWriter out) {
        this(query, "count", format, out);
    }

    CountRows(Query query, String lastColumn, FormatOption format, PrintWriter out) {
        this.query = query;
        List<String> columns = new ArrayList<>(List.of("kind", "entity", "event", "period", lastColumn));
        columns.addAll(FIRST_SPLIT_COLUMN, query.splits().by());
        rows = format.open(out, columns.toArray(String[]::new));
    }

    public void add(EntityCounts counts) {
        String entity = counts.entity().isEmpty() ? null : counts.entity();
        Timeline previous = query.previous();
        for (SeriesCounts counter : counts.counters()) {
            if (!query.events().isEmpty() && !counter.current().total().equals(0L)) {
                countedEvents.add(counter.series().event());
            }
            if (previous != null) {
                add(entity, counter, previous, counter.previous());
            }
            add(entity, counter, query.timeline(), counter.current());
        }
    }

    private void add(@Nullable String entity, SeriesCounts counter, Timeline timeline, PeriodSums sums) {
        Series series = counter.series();
        List<String> by = query.splits().by();
        @Nullable Object[] names = {series.kind(), entity, series.event()};
        @Nullable Object[] row = Arrays.copyOf(names, names.length + by.size() + 2);
        for (int i = 0; i < by.size(); i++) {
            row[FIRST_SPLIT_COLUMN + i] = series.valueOf(by.get(i));
        }
        sums.forEachNonZero((count, key) -> {
            empty = false;
            row[row.length - 2] = timeline.label(key);
            row[row.length - 1] = count;
            rows.add(row.clone());
        });
    }

    @Override
    public void close() {
        rows.close();
    }

    /** Says what the rows alone would hide. */
    public void explain(CounterSource source, Coverage coverage, PrintWriter err) {
        explain(source, coverage, IncompleteRange.find(coverage, query.whole(), Instant.now()), err);
    }

    void explain(CounterSource source, Coverage coverage, List<IncompleteRange> incompleteRanges, PrintWriter err) {
        explain(empty, query, new EventNames(source).unknown(query, coverage, countedEvents), incompleteRanges, err);
    }

    public static void explain(
            boolean empty,
            Query query,
            List<EventNames.Unknown> unknown,
            List<IncompleteRange> incompleteRanges,
            PrintWriter err) {
        if (empty) {
            // An event's name may hold a comma, so a list is not split for the user.
            boolean listed = query.events().stream().anyMatch(event -> event.contains(","));
            err.println(
                    "tally: no counts match" + (listed ? "; --event takes one name, so repeat it for several" : ""));
        }
        unknown.forEach(event -> err.println("tally: " + SafeText.forTerminal(event.message())));
        for (IncompleteRange incomplete : incompleteRanges) {
            err.println("tally: incomplete: " + SafeText.forTerminal(incomplete.message()));
        }
    }
}
