package dev.tally.store.shard;

import dev.tally.redis.Script;

public final class ProbeShardScript {
    public static final Script SCRIPT = LuaSource.load("shard/probe-shard.lua");

    private ProbeShardScript() {}
}
