package dev.tally.http.server;

import java.time.Duration;

/**
 * Ends a transfer that trickles, as it holds memory that others need. Jetty's MinimumDataRateHandler allows no time for
 * a start, and would cut off a phone after one lost packet.
 */
record TransferDeadline(long startNanos) {
    private static final Duration GRACE = Duration.ofSeconds(30);
    private static final int MIN_BYTES_PER_SECOND = 64 * 1024;

    static TransferDeadline fromNow() {
        return new TransferDeadline(System.nanoTime());
    }

    boolean isMissed(long bytesSoFar) {
        return System.nanoTime() - startNanos
                > GRACE.plusSeconds(bytesSoFar / MIN_BYTES_PER_SECOND).toNanos();
    }
}
