package dev.tally.store.dump;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class DumpShardScript {
    public static final Script SCRIPT = LuaSource.load("dump/dump-shard.lua");

    private DumpShardScript() {}
}
