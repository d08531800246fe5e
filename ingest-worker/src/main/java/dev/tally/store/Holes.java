package dev.tally.store;

import dev.tally.mapping.Limits;
import dev.tally.store.Coverage.Hole;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A shard's record of what it never counted: a line a hole, with its two times and its cause in words. */
final class Holes {
    static final String BEFORE_START = "records from before the store's start";
    static final String LOST_KEY = "the lost key ";
    private static final String OPEN = "-";

    private Holes() {}

    static String line(Hole hole, String cause) {
        return timeText(hole.from()) + " " + timeText(hole.to()) + " " + cause + "\n";
    }

    static List<Hole> parse(String text) {
        return text.lines()
                .map(line -> line.split(" ", 3))
                .map(words -> affected(parseTime(words[0]), Instant.ofEpochMilli(Long.parseLong(words[1])), words[2]))
                .distinct()
                .toList();
    }

    /** A line says when lost records arrived, but their events may be of any earlier time, or a little ahead. */
    private static Hole affected(@Nullable Instant from, Instant to, String cause) {
        return cause.equals(BEFORE_START) || cause.startsWith(LOST_KEY)
                ? new Hole(from, to)
                : new Hole(null, to.plus(Duration.ofHours(Limits.HOURS_AHEAD)), true);
    }

    static List<String> causes(String text) {
        return text.lines().map(line -> line.split(" ", 3)[2]).toList();
    }

    static String timeText(@Nullable Instant time) {
        return time == null ? OPEN : String.valueOf(time.toEpochMilli());
    }

    static @Nullable Instant parseTime(String text) {
        return text.equals(OPEN) ? null : Instant.ofEpochMilli(Long.parseLong(text));
    }
}
