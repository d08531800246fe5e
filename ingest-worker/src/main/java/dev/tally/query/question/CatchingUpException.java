package dev.tally.query.question;

import dev.tally.fault.UnavailableException;

/** Refuses an answer from a store that is in its first count or a recount, as its zeros would pass for real ones. */
public final class CatchingUpException extends UnavailableException {
    public CatchingUpException() {
        super(message("--partial"));
    }

    /** The message, with the way to ask anyway as the caller would write it. */
    public static String message(String partial) {
        return "The store's first count, or a recount, has not caught up with Kafka, so any count may be far too low. "
                + "`tally status` shows its progress, and " + partial + " gives the counts so far";
    }
}
