package dev.tally.benchmarks.latency;

import dev.tally.event.Series;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.CounterSource.Selection;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Looks for the probes that have been sent, through the reader that the query API uses. */
final class Probes implements CounterSource.Visitor {
    record Seen(long dueNanos, double millis) {}

    private final Map<String, Long> unseen = new ConcurrentHashMap<>();
    private final List<Seen> seen = new ArrayList<>();
    private final Set<String> counted = new HashSet<>();
    private String entity = "";

    /** By entity, when each was due to be sent. */
    Map<String, Long> unseen() {
        return unseen;
    }

    List<Seen> seen() {
        return seen;
    }

    void look(CounterSource store, LocalDate day) {
        store.read(List.copyOf(unseen.keySet()), new Selection(null, List.of(), day, day), this);
        long now = System.nanoTime();
        for (String probe : counted) {
            long due = Objects.requireNonNull(unseen.remove(probe));
            seen.add(new Seen(due, (now - due) / 1e6));
        }
        counted.clear();
    }

    @Override
    public void beginEntity(String next) {
        entity = next;
    }

    @Override
    public void add(Series series, int period, long addend) {
        counted.add(entity);
    }

    @Override
    public void endEntity() {}
}
