package dev.tally.fault;

import org.jspecify.annotations.Nullable;

/** A failure whose message is one line for the user. It never holds a password. */
public class TallyException extends RuntimeException {
    public TallyException(String message) {
        this(message, null);
    }

    public TallyException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
