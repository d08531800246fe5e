package dev.tally.store.maintenance;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Applies the increments that a flush parked because their counter held no count or, before 0.3.0, was full. */
public final class ParkedIncrements {
    private static final Script SCRIPT = LuaSource.load("maintenance/apply-parked.lua");
    /** Keeps a call to a few milliseconds of Redis. */
    private static final int INCREMENTS_PER_CALL = 500;

    /** How many were counted, and a sentence for each counter whose increments stay parked. */
    public record Outcome(long settled, Set<String> advice) {}

    private ParkedIncrements() {}

    /** Tries each increment once. Safe beside flushes, sealers and itself. */
    public static Outcome settle(Shards shards, List<ShardInventory> all) {
        long settled = 0;
        Set<String> advice = new LinkedHashSet<>();
        for (ShardInventory inventory : all) {
            for (long left = inventory.parked(); left > 0; left -= INCREMENTS_PER_CALL) {
                ReplyReader reply = new ReplyReader(shards.run(shards.call(
                        inventory.shard(),
                        SCRIPT,
                        Resp.arguments(shards.layoutText(), Math.min(left, INCREMENTS_PER_CALL)))));
                settled += reply.number();
                for (ReplyReader blocked = reply.array(); blocked.hasNext(); ) {
                    advice.add(adviceOn(blocked.text(), blocked.text()));
                }
            }
        }
        return new Outcome(settled, advice);
    }

    // The field is quoted as redis-cli takes it.
    private static String adviceOn(String key, String field) {
        String quoted = field.replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\t", "\\t")
                .replace("\n", "\\n");
        return "Increments stay parked, as the field \"" + quoted + "\" of " + key
                + " holds no count: correct it with HSET, or remove it with HDEL";
    }
}
