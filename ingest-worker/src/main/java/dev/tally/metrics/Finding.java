package dev.tally.metrics;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The outcome of one check: what is so and, unless all is well, what to do. */
public record Finding(String check, Level level, String message) {
    /** From best to worst. */
    public enum Level {
        OK,
        WARNING,
        FAILURE;

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Finding ok(String check, String message) {
        return new Finding(check, Level.OK, message);
    }

    static Finding warning(String check, String message) {
        return new Finding(check, Level.WARNING, message);
    }

    static Finding failure(String check, String message) {
        return new Finding(check, Level.FAILURE, message);
    }
}
