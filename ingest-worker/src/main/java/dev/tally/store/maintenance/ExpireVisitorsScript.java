package dev.tally.store.maintenance;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class ExpireVisitorsScript {
    public static final Script SCRIPT = LuaSource.load("maintenance/expire-visitors.lua");

    private ExpireVisitorsScript() {}
}
