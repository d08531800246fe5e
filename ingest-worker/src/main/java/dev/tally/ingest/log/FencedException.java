package dev.tally.ingest.log;

import dev.tally.fault.UnavailableException;

/** A shard or the log was not as this worker last saw it. Nothing is wrong with the counts: the worker resumes. */
public final class FencedException extends UnavailableException {
    public FencedException() {
        super("The store or the log changed under this worker, by a hand-over, a lost reply or a rollback");
    }
}
