package dev.tally.benchmarks.workload;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;

/**
 * Sums each counter's count times a hash of its name. The sum is linear, so events and the counters that they add up
 * to give the same one, in any order.
 */
public final class Checksum {
    /** The weighted sum tells whether two sets of counts differ; the total helps to say how. */
    public record Value(long total, long weighted) {
        public Value plus(Value other) {
            return new Value(total + other.total, weighted + other.weighted);
        }

        public void mustEqual(Value expected, String whose) {
            if (!equals(expected)) {
                throw new IllegalStateException(whose + " has wrong counts: " + this + " for " + expected);
            }
        }
    }

    private static final Hasher64 HASHER = Hashing.komihash5_0();

    private long total;
    private long weighted;

    public void add(String entity, String event, int epochDay, long count) {
        total += count;
        weighted += count * HASHER.hashLongLongLongToLong(HASHER.hashCharsToLong(entity), event.hashCode(), epochDay);
    }

    public Value value() {
        return new Value(total, weighted);
    }
}
