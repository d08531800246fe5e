package dev.tally.store.maintenance;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class RemoveShardScript {
    public static final Script SCRIPT = LuaSource.load("maintenance/remove-shard.lua");

    private RemoveShardScript() {}
}
