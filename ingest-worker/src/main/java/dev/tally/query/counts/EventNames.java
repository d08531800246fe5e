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
    private static final Duration ABSENCE_TTL = Duration.ofSeconds(2);
    private static final long LOCK_TIMEOUT_MILLIS = 100;
    private static final int MAX_CACHED = 10_000;

    public record Unknown(String event, String message) {}

    /** With a null kind, the event under any. */
    private record Name(@Nullable String kind, String event) {}

    private record Absence(Unknown unknown, long foundNanos) {}

    private final CounterSource source;
    private final Set<Name> seen = ConcurrentHashMap.newKeySet();
    private final Map<Name, Absence> absent = new ConcurrentHashMap<>();

    // Guards the three fields after it.
    private final ReentrantLock lookUpLock = new ReentrantLock();
    private NamedEvents named = new NamedEvents(Set.of(), false);
    private long namedNanos = System.nanoTime() - ABSENCE_TTL.toNanos();
    private long failedNanos = namedNanos;

    public EventNames(CounterSource source) {
        this.source = source;
    }

    /** Takes the events that the answer has counts of, which need no look-up. */
    public List<Unknown> unknown(Query query, Coverage coverage, Set<String> counted) {
        if (seen.size() + absent.size() > MAX_CACHED) {
            seen.clear();
            absent.clear();
        }
        List<Name> unseen = new ArrayList<>();
        for (String event : query.events()) {
            Name name = new Name(query.kind(), event);
            if (counted.contains(event)) {
                seen.add(name);
            } else if (!seen.contains(name)) {
                unseen.add(name);
            }
        }
        // A first count may have yet to reach the event.
        if (unseen.isEmpty() || coverage.neverCaughtUp()) {
            return List.of();
        }
        lookUp(unseen, coverage.floor() != null);
        return unseen.stream()
                .filter(name -> !seen.contains(name))
                .map(absent::get)
                .filter(Objects::nonNull)
                .map(Absence::unknown)
                .toList();
    }

    /** Waits only briefly for the lock, so that an unresponsive server holds up one answer and not all. */
    private void lookUp(List<Name> names, boolean hasExpired) {
        try {
            if (names.stream().anyMatch(this::needsLookUp)
                    && lookUpLock.tryLock(LOCK_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
                try {
                    readStore(names.stream().filter(this::needsLookUp).toList(), hasExpired);
                } finally {
                    lookUpLock.unlock();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void readStore(List<Name> names, boolean hasExpired) {
        if (names.isEmpty() || isRecent(failedNanos)) {
            return;
        }
        try {
            if (!isRecent(namedNanos)) {
                named = source.namedEvents();
                namedNanos = System.nanoTime();
            }
            named.series().forEach(this::markSeen);
            List<String> unnamed =
                    names.stream().filter(this::needsLookUp).map(Name::event).toList();
            if (!unnamed.isEmpty() && !named.exhaustive()) {
                markSeenInTotals(unnamed);
            }
            names.stream()
                    .filter(name -> !seen.contains(name))
                    .forEach(name -> absent.put(name, new Absence(describe(name, hasExpired), namedNanos)));
        } catch (UnavailableException e) {
            // The answer's own shards were read, and it must not fail for the sake of another.
            failedNanos = System.nanoTime();
        }
    }

    private boolean needsLookUp(Name name) {
        Absence absence = absent.get(name);
        return !seen.contains(name) && (absence == null || !isRecent(absence.foundNanos()));
    }

    private static boolean isRecent(long nanos) {
        return System.nanoTime() - nanos < ABSENCE_TTL.toNanos();
    }

    private void markSeen(Series series) {
        seen.add(new Name(series.kind(), series.event()));
        seen.add(new Name(null, series.event()));
    }

    private void markSeenInTotals(List<String> events) {
        Selection allTime = new Selection(null, events, Periods.FIRST_DATE, Periods.LAST_DATE);
        var unused = source.readTotals(allTime, new CounterSource.Visitor() {
            @Override
            public void beginEntity(String entity) {}

            @Override
            public void add(Series series, int period, long addend) {
                markSeen(series);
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
