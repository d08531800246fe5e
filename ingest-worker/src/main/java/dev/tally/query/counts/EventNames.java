package dev.tally.query.counts;

import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.fault.Suggestion;
import dev.tally.fault.UnavailableException;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.NamedEvents;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Tells which of a question's events the store has never seen, so that a mistyped name does not pass for a zero. The
 * store is asked only about an event that has not been met before, and at most once in a while. Thread-safe.
 */
public final class EventNames {
    private static final Duration ABSENCE_KEPT = Duration.ofSeconds(2);
    private static final long TURN_MILLIS = 100;
    private static final int MAX_REMEMBERED = 10_000;

    public record Unknown(String event, String message) {}

    /** With a null kind, the event under any. */
    private record Name(@Nullable String kind, String event) {}

    private record Absence(Unknown unknown, long foundNanos) {}

    private final CounterSource source;
    private final Set<Name> seen = ConcurrentHashMap.newKeySet();
    private final Map<Name, Absence> absent = new ConcurrentHashMap<>();

    // Guards the three fields after it.
    private final ReentrantLock looking = new ReentrantLock();
    private NamedEvents named = new NamedEvents(Set.of(), false);
    private long namedNanos = System.nanoTime() - ABSENCE_KEPT.toNanos();
    private long failedNanos = namedNanos;

    public EventNames(CounterSource source) {
        this.source = source;
    }

    /** Takes the events that the answer has counts of, which need no look-up. */
    public List<Unknown> unknown(Query query, Coverage coverage, Set<String> counted) {
        if (seen.size() + absent.size() > MAX_REMEMBERED) {
            seen.clear();
            absent.clear();
        }
        List<Name> doubtful = new ArrayList<>();
        for (String event : query.events()) {
            Name name = new Name(query.kind(), event);
            if (counted.contains(event)) {
                seen.add(name);
            } else if (!seen.contains(name)) {
                doubtful.add(name);
            }
        }
        // A first count may have yet to reach the event.
        if (doubtful.isEmpty() || coverage.neverCaughtUp()) {
            return List.of();
        }
        lookUp(doubtful, coverage.floor() != null);
        return doubtful.stream()
                .filter(name -> !seen.contains(name))
                .map(absent::get)
                .filter(Objects::nonNull)
                .map(Absence::unknown)
                .toList();
    }

    /** Waits only briefly for another thread's turn, so that a silent server holds up one answer and not all. */
    private void lookUp(List<Name> names, boolean hasExpired) {
        try {
            if (names.stream().anyMatch(this::isDue) && looking.tryLock(TURN_MILLIS, TimeUnit.MILLISECONDS)) {
                try {
                    askStore(names.stream().filter(this::isDue).toList(), hasExpired);
                } finally {
                    looking.unlock();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void askStore(List<Name> due, boolean hasExpired) {
        if (due.isEmpty() || isRecent(failedNanos)) {
            return;
        }
        try {
            if (!isRecent(namedNanos)) {
                named = source.namedEvents();
                namedNanos = System.nanoTime();
            }
            named.series().forEach(this::see);
            List<String> unnamed =
                    due.stream().filter(this::isDue).map(Name::event).toList();
            if (!unnamed.isEmpty() && !named.exhaustive()) {
                seeTotals(unnamed);
            }
            due.stream()
                    .filter(name -> !seen.contains(name))
                    .forEach(name -> absent.put(name, new Absence(describe(name, hasExpired), namedNanos)));
        } catch (UnavailableException e) {
            // The answer's own shards were read, and it must not fail for the sake of another.
            failedNanos = System.nanoTime();
        }
    }

    private boolean isDue(Name name) {
        Absence absence = absent.get(name);
        return !seen.contains(name) && (absence == null || !isRecent(absence.foundNanos()));
    }

    private static boolean isRecent(long nanos) {
        return System.nanoTime() - nanos < ABSENCE_KEPT.toNanos();
    }

    private void see(Series series) {
        seen.add(new Name(series.kind(), series.event()));
        seen.add(new Name(null, series.event()));
    }

    private void seeTotals(List<String> events) {
        Selection ever = new Selection(null, events, Periods.FIRST_DATE, Periods.LAST_DATE);
        var unused = source.readTotals(ever, new CounterSource.Visitor() {
            @Override
            public void beginEntity(String entity) {}

            @Override
            public void add(Series series, int period, long addend) {
                see(series);
            }

            @Override
            public void endEntity() {}
        });
    }

    private Unknown describe(Name name, boolean hasExpired) {
        List<String> known = named.series().stream()
                .filter(series -> name.kind() == null || series.kind().equals(name.kind()))
                .map(Series::event)
                .sorted()
                .toList();
        return new Unknown(
                name.event(),
                "the store has never seen the event " + name.event()
                        + (name.kind() == null ? "" : " under the kind " + name.kind())
                        + (hasExpired ? " in the months that it keeps" : "")
                        + Suggestion.clause(name.event(), known));
    }
}
