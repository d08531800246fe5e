package dev.tally.store.shard;

import java.time.Duration;

/** Follows a scan, and may slow it down. It is called from several threads. */
public interface ScanThrottle {
    /** As fast as Redis answers. */
    ScanThrottle FREE = done -> {};

    /** The share of the store that has been visited, from 0 to 1. */
    void advanced(double done);

    /** Is told how long each round trip to Redis took, and holds up the next by blocking. */
    default void afterStep(Duration took) {}
}
