package dev.tally.store.write;

import dev.tally.redis.Resp;
import java.util.List;

/**
 * What the shards made of a flush.
 *
 * @param refused how many no longer held the lease as expected, and changed nothing
 * @param sealed how many of the batch's sums bypassed the live tier
 */
public record FlushOutcome(int refused, long parked, long sealed) {
    static FlushOutcome of(List<Object> replies, long sealed) {
        int refused = 0;
        long parked = 0;
        for (Object reply : replies) {
            refused += Resp.number(reply) < 0 ? 1 : 0;
            parked += Math.max(0, Resp.number(reply));
        }
        return new FlushOutcome(refused, parked, sealed);
    }

    FlushOutcome and(FlushOutcome other) {
        return new FlushOutcome(refused + other.refused, parked + other.parked, sealed + other.sealed);
    }
}
