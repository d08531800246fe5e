package dev.tally.metrics;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The outcome of one check: what was found and, unless it is OK, what to do. */
public record CheckResult(String check, Level level, String message) {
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

    static CheckResult ok(String check, String message) {
        return new CheckResult(check, Level.OK, message);
    }

    static CheckResult warning(String check, String message) {
        return new CheckResult(check, Level.WARNING, message);
    }

    static CheckResult failure(String check, String message) {
        return new CheckResult(check, Level.FAILURE, message);
    }
}
