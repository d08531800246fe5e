package dev.tally.ingest.log;

import dev.tally.fault.UnavailableException;

/** A replayed dead letter can be judged only by a snapshot in which every shard has passed its original. */
public final class OriginalPendingException extends UnavailableException {
    public OriginalPendingException() {
        super("A replayed dead letter waits for its original's place to be counted");
    }
}
