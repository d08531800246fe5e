package dev.tally.store.dump;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class InstallShardScript {
    public static final Script SCRIPT = LuaSource.load("dump/install-shard.lua");

    private InstallShardScript() {}
}
