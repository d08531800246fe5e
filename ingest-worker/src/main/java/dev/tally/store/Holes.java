package dev.tally.store;

import dev.tally.store.Coverage.Hole;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A shard's record of what it never counted: a line a hole, with its two times and its cause in words. */
final class Holes {
    static final String BEFORE_START = "records from before the store's start";
    private static final String OPEN = "-";

    private Holes() {}

    static String line(Hole hole, String cause) {
        return timeText(hole.from()) + " " + timeText(hole.to()) + " " + cause + "\n";
    }

    static List<Hole> parse(String text) {
        return text.lines()
                .map(line -> line.split(" ", 3))
                .map(words -> new Hole(parseTime(words[0]), Instant.ofEpochMilli(Long.parseLong(words[1]))))
                .toList();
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
