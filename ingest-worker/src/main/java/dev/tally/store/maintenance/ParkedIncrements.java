package dev.tally.store.maintenance;

import dev.tally.redis.Resp;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Applies the increments that a step set aside: as their counter held no count or, before 0.3.0, was full. */
public final class ParkedIncrements {
    /** Keeps a step to a few milliseconds of Redis. */
    private static final int STEP_INCREMENTS = 500;

    /** How many were counted, and a sentence for each counter whose increments stay parked. */
    public record Outcome(long settled, Set<String> advice) {}

    private ParkedIncrements() {}

    /** Tries each increment once. Safe beside flushes, sealers and itself. */
    public static Outcome settle(Shards shards, List<ShardInventory> all) {
        long settled = 0;
        Set<String> advice = new LinkedHashSet<>();
        for (ShardInventory inventory : all) {
            for (long left = inventory.parked(); left > 0; left -= STEP_INCREMENTS) {
                List<?> reply = Resp.list(shards.run(shards.call(
                        inventory.shard(),
                        ApplyParkedScript.SCRIPT,
                        Resp.arguments(shards.layoutText(), Math.min(left, STEP_INCREMENTS)))));
                settled += Resp.number(reply.get(0));
                Resp.list(reply.get(1)).forEach(counter -> advice.add(adviceOn(Resp.list(counter))));
            }
        }
        return new Outcome(settled, advice);
    }

    // The field is quoted as redis-cli takes it.
    private static String adviceOn(List<?> keyAndField) {
        String field = Resp.text(keyAndField.get(1))
                .replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\t", "\\t")
                .replace("\n", "\\n");
        return "Increments stay parked, as the field \"" + field + "\" of " + Resp.text(keyAndField.get(0))
                + " holds no count: correct it with HSET, or remove it with HDEL";
    }
}
