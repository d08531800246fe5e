package dev.tally.store.maintenance;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class FindLostSketchesScript {
    public static final Script SCRIPT = LuaSource.load("maintenance/find-lost-sketches.lua");

    private FindLostSketchesScript() {}
}
