package dev.tally.it;

import dev.tally.mapping.RecordLimits;
import dev.tally.schemas.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Seeded events: a few busy entities and many quiet ones, with numbers and text as ids. */
public final class Traffic {
    public static final List<String> EVENTS = List.of("impression", "view", "contact");

    private final SplittableRandom random;
    private final int entities;
    private final long spanMillis;
    private final Instant end = Instant.now();

    /** Times lie in the given number of days up to now. */
    public Traffic(long seed, int entities, int days) {
        this.random = new SplittableRandom(seed);
        this.entities = entities;
        this.spanMillis = Duration.ofDays(days).toMillis();
    }

    /** The id of the entity of a rank, 0 being the busiest. */
    public static String entity(int rank) {
        return rank % 4 == 3 ? "sku-" + rank : Integer.toString(rank);
    }

    public synchronized Event next() {
        int rank = (int) (entities * Math.pow(random.nextDouble(), 3));
        return Event.of(entity(rank), EVENTS.get(random.nextInt(EVENTS.size())))
                .withTime(end.minusMillis(random.nextLong(spanMillis)));
    }

    public List<Event> next(int count) {
        return Stream.generate(this::next).limit(count).toList();
    }

    /** A count that is too large for one record, in as few as can hold it. */
    public static List<Event> inParts(Event event, long count) {
        return LongStream.iterate(count, left -> left > 0, left -> left - RecordLimits.COUNT)
                .mapToObj(left -> event.withCount(Math.min(left, RecordLimits.COUNT)))
                .toList();
    }
}
