package dev.tally.store.shard;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import java.util.List;

/** What a deployment holds of a shard's meta hash. A field that it lacks is empty. */
public record ShardProbe(
        int shard,
        int deployment,
        String layout,
        String servers,
        String restoredFrom,
        String backedUpMillis,
        String createdMillis,
        String successor,
        boolean isFinished,
        boolean isPaused) {
    private static final Script SCRIPT = LuaSource.load("shard/probe-shard.lua");

    /** Shard 0 also records what concerns the whole store. */
    public static ShardProbe ofFirstShard(Shards shards) {
        int deployment = shards.deploymentOf(0);
        return parse(0, deployment, shards.run(call(shards, 0, deployment)));
    }

    static ScriptCall call(Shards shards, int shard, int deployment) {
        return new ScriptCall(deployment, SCRIPT, List.of(shards.key(shard, KeyNames.META)), List::of);
    }

    static ShardProbe parse(int shard, int deployment, Object reply) {
        ReplyReader meta = new ReplyReader(reply);
        return new ShardProbe(
                shard,
                deployment,
                meta.text(),
                meta.text(),
                meta.text(),
                meta.text(),
                meta.text(),
                meta.text(),
                meta.text().isEmpty(),
                meta.number() > 0);
    }
}
