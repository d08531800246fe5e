package dev.tally.ingest.loop;

import java.time.Duration;

/** Runs one task at a time away from the poll loop, so that a slow or absent Redis never costs the group membership. */
public interface BackgroundExecutor {
    void start(Runnable task);

    /** Whether the last task has ended by the timeout. What it wrote is then visible to the caller. */
    boolean awaitIdle(Duration timeout);
}
