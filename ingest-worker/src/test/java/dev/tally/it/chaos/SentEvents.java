package dev.tally.it.chaos;

import dev.tally.it.Counts.Counter;
import dev.tally.schemas.Event;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** For a few watched entities, what was sent and when Kafka confirmed it: the bounds of an honest answer. */
final class SentEvents {
    private final List<String> watched;
    private final Map<Counter, Long> sent = new HashMap<>();
    private final Map<Counter, List<Instant>> confirmed = new HashMap<>();

    SentEvents(List<String> watched) {
        this.watched = watched;
    }

    List<String> watched() {
        return watched;
    }

    synchronized void sending(Event event) {
        if (watched.contains(event.entities().get(0))) {
            sent.merge(counter(event), 1L, Long::sum);
        }
    }

    synchronized void confirm(Event event) {
        if (watched.contains(event.entities().get(0))) {
            confirmed
                    .computeIfAbsent(counter(event), unused -> new ArrayList<>())
                    .add(Instant.now());
        }
    }

    synchronized Map<Counter, Long> sent() {
        return Map.copyOf(sent);
    }

    synchronized long confirmedBefore(Counter counter, Instant time) {
        List<Instant> times = confirmed.getOrDefault(counter, List.of());
        int count = times.size();
        while (count > 0 && !times.get(count - 1).isBefore(time)) {
            count--;
        }
        return count;
    }

    private static Counter counter(Event event) {
        String day = LocalDate.ofInstant(event.time(), ZoneOffset.UTC).toString();
        return new Counter("entity", event.entities().get(0), event.event(), day);
    }
}
