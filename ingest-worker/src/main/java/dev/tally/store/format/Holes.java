package dev.tally.store.format;

import dev.tally.mapping.RecordLimits;
import dev.tally.store.format.Coverage.Hole;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A shard's record of what it never counted: a line a hole, with its two times and its cause in words. */
public final class Holes {
    public static final String BEFORE_START = "records from before the store's start";
    public static final String LOST_KEY = "the lost key ";
    private static final String OPEN = "-";

    private Holes() {}

    public static String line(Hole hole, String cause) {
        return timeText(hole.from()) + " " + timeText(hole.to()) + " " + cause + "\n";
    }

    public static List<Hole> parse(String text) {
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
                : new Hole(null, to.plus(Duration.ofHours(RecordLimits.HOURS_AHEAD)), true);
    }

    /** The last time that an event of a lost record may have. Empty if no record was lost. */
    public static Optional<Instant> endOfLostRecords(String text) {
        return parse(text).stream()
                .filter(hole -> hole.gap() && hole.from() == null)
                .map(Hole::to)
                .max(Instant::compareTo);
    }

    public static List<String> causes(String text) {
        return text.lines().map(line -> line.split(" ", 3)[2]).toList();
    }

    static String timeText(@Nullable Instant time) {
        return time == null ? OPEN : String.valueOf(time.toEpochMilli());
    }

    public static @Nullable Instant parseTime(String text) {
        return text.equals(OPEN) ? null : Instant.ofEpochMilli(Long.parseLong(text));
    }
}
