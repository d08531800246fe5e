package dev.tally.ingest;

import dev.tally.fault.UnavailableException;

/** A shard or the log was not as this worker last saw it. Nothing is wrong with the counts: the worker resumes. */
final class Overtaken extends UnavailableException {
    Overtaken() {
        super("The store or the log changed under this worker, by a hand-over, a lost reply or a rollback");
    }
}
