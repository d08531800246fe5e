package dev.tally.cli;

import dev.tally.query.Counter;
import dev.tally.query.EntityCounts;
import dev.tally.query.Query;
import dev.tally.query.Shortfall;
import dev.tally.query.Sums;
import dev.tally.query.Timeline;
import dev.tally.store.Coverage;
import java.io.PrintWriter;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Prints a row for each counter that is not zero, with those of the previous period first. */
final class CountRows implements AutoCloseable {
    private final Query query;
    private final Rows rows;
    private boolean empty = true;

    CountRows(Query query, FormatOption format, PrintWriter out) {
        this.query = query;
        rows = format.open(out, "kind", "entity", "event", "period", "count");
    }

    void add(EntityCounts counts) {
        String entity = counts.entity().isEmpty() ? null : counts.entity();
        Timeline previous = query.previous();
        for (Counter counter : counts.counters()) {
            if (previous != null) {
                add(entity, counter, previous, counter.previous());
            }
            add(entity, counter, query.timeline(), counter.current());
        }
    }

    private void add(@Nullable String entity, Counter counter, Timeline timeline, Sums sums) {
        sums.forEachNonZero((count, key) -> {
            empty = false;
            rows.add(counter.series().kind(), entity, counter.series().event(), timeline.label(key), count);
        });
    }

    @Override
    public void close() {
        rows.close();
    }

    /** Says what the rows alone would hide. */
    void explain(Coverage coverage, PrintWriter err) {
        if (empty) {
            err.println("tally: no counts match");
        }
        for (Shortfall shortfall : Shortfall.find(coverage, query.whole(), Instant.now())) {
            err.println("tally: incomplete: " + shortfall.message());
        }
    }
}
