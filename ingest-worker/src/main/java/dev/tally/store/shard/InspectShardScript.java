package dev.tally.store.shard;

import dev.tally.redis.Script;

public final class InspectShardScript {
    public static final Script SCRIPT = LuaSource.load("shard/inspect-shard.lua");

    private InspectShardScript() {}
}
