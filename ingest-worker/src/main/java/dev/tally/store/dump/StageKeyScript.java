package dev.tally.store.dump;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class StageKeyScript {
    public static final Script SCRIPT = LuaSource.load("dump/stage-key.lua");

    private StageKeyScript() {}
}
