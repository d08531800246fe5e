package dev.tally.store.maintenance;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class AcceptLostKeyScript {
    public static final Script SCRIPT = LuaSource.load("maintenance/accept-lost-key.lua");

    private AcceptLostKeyScript() {}
}
