package dev.tally.cli.output;

import dev.tally.query.counts.EntityCounts;
import dev.tally.query.counts.EventNames;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.Query;
import dev.tally.query.counts.SeriesCounts;
import dev.tally.query.rows.CounterRows;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Prints counters as rows, and then what the rows alone would hide. */
public final class CountRows implements AutoCloseable {
    private final CounterRows counterRows;
    private final Query query;
    private final Rows rows;
    /** Of those that the query names. */
    private final Set<String> countedEvents = new HashSet<>();

    private boolean empty = true;

    public CountRows(Query query, FormatOption format, PrintWriter out) {
        this(CounterRows.ofCounts(query), format, out);
    }

    CountRows(CounterRows counterRows, FormatOption format, PrintWriter out) {
        this.counterRows = counterRows;
        query = counterRows.query();
        rows = format.open(out, counterRows.columns().toArray(String[]::new));
    }

    public void add(EntityCounts counts) {
        for (SeriesCounts counter : counts.counters()) {
            if (!query.events().isEmpty() && !counter.current().total().equals(0L)) {
                countedEvents.add(counter.series().event());
            }
            counterRows.forEach(counts.entity(), counter, row -> {
                empty = false;
                rows.add(row);
            });
        }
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
