package dev.tally.store.maintenance;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class UnlinkDiscardedSketchesScript {
    public static final Script SCRIPT = LuaSource.load("maintenance/unlink-discarded-sketches.lua");

    private UnlinkDiscardedSketchesScript() {}
}
