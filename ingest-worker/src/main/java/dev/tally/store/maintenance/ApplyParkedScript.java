package dev.tally.store.maintenance;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class ApplyParkedScript {
    public static final Script SCRIPT = LuaSource.load("maintenance/apply-parked.lua");

    private ApplyParkedScript() {}
}
