package dev.tally.store.maintenance;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class ExpireMonthsScript {
    public static final Script SCRIPT = LuaSource.load("maintenance/expire-months.lua");

    private ExpireMonthsScript() {}
}
