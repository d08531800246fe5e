package dev.tally.store.generation;

import java.time.Duration;
import java.time.Instant;

/**
 * How far a recount has come.
 *
 * @param percent of the phase
 * @param updated in milliseconds since 1970
 */
public record RecountProgress(String phase, int percent, long updated) {
    private static final Duration SILENCE = Duration.ofSeconds(30);

    static RecountProgress parse(String text) {
        String[] words = text.split(" ", 3);
        return new RecountProgress(words[2], Integer.parseInt(words[1]), Long.parseLong(words[0]));
    }

    String text() {
        return updated + " " + percent + " " + phase;
    }

    /** Whether the command has stopped reporting, and so was cut. */
    public boolean wasCutBy(Instant now) {
        return Instant.ofEpochMilli(updated).plus(SILENCE).isBefore(now);
    }
}
