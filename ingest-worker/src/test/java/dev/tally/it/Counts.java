package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.schemas.Event;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Counters in a plain map, made without any of the worker's code. */
public final class Counts {
    public record Counter(String kind, String entity, String event, String period) {}

    private static final int SHOWN = 10;

    private final Map<Counter, Long> counts = new ConcurrentHashMap<>();

    /** From the rows of {@code export} or {@code query}, where no counter may appear twice. */
    public static Counts of(List<JsonNode> rows) {
        Counts result = new Counts();
        for (JsonNode row : rows) {
            Counter counter = new Counter(
                    row.get("kind").asText(),
                    row.get("entity").asText(),
                    row.get("event").asText(),
                    row.get("period").asText());
            if (result.counts.put(counter, row.get("count").asLong()) != null) {
                throw new AssertionError("listed twice: " + counter);
            }
        }
        return result;
    }

    public Counts add(String kind, String entity, String event, String period, long count) {
        counts.compute(new Counter(kind, entity, event, period), (counter, before) -> {
            long sum = count + (before == null ? 0 : before);
            return sum == 0 ? null : sum;
        });
        return this;
    }

    /** As the default mapping counts an event that has a time. */
    public Counts add(Event event, ZoneId zone) {
        String day = LocalDate.ofInstant(event.time(), zone).toString();
        event.entities().forEach(entity -> add("entity", entity, event.event(), day, event.count()));
        return this;
    }

    public Map<Counter, Long> asMap() {
        return counts;
    }

    public long total() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Compares every counter, both ways, and names the first few that differ. */
    public void assertEqualTo(Counts expected) {
        if (counts.equals(expected.counts)) {
            return;
        }
        List<String> wrong = Stream.concat(counts.keySet().stream(), expected.counts.keySet().stream())
                .distinct()
                .filter(counter -> get(counter) != expected.get(counter))
                .map(counter -> counter + " is " + get(counter) + ", not " + expected.get(counter))
                .toList();
        assertThat(wrong.stream().limit(SHOWN))
                .as(
                        "%d of %d counters; total %d, not %d",
                        wrong.size(), expected.counts.size(), total(), expected.total())
                .isEmpty();
    }

    private long get(Counter counter) {
        return counts.getOrDefault(counter, 0L);
    }
}
