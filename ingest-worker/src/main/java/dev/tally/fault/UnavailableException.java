package dev.tally.fault;

import org.jspecify.annotations.Nullable;

/** A service cannot do its part just now. A worker waits and tries again; other commands fail. */
public class UnavailableException extends TallyException {
    public UnavailableException(String message) {
        super(message);
    }

    public UnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
