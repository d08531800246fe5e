package dev.tally.store.maintenance;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.List;
import java.util.Map;

/** Removes a shard, if it is still as the caller saw it. */
public final class RemoveShardScript {
    private static final Script SCRIPT = LuaSource.load("maintenance/remove-shard.lua");

    private RemoveShardScript() {}

    public static ScriptCall call(
            Shards shards, int shard, int deployment, boolean expectDamaged, Map<String, String> expectedMeta) {
        List<byte[]> arguments = Resp.arguments(expectDamaged, expectedMeta.size());
        expectedMeta.keySet().forEach(field -> arguments.add(Resp.utf8(field)));
        expectedMeta.values().forEach(value -> arguments.add(Resp.utf8(value)));
        return new ScriptCall(deployment, SCRIPT, List.of(shards.key(shard, KeyNames.META)), () -> arguments);
    }

    public static boolean removed(Object reply) {
        return Resp.number(reply) >= 0;
    }
}
