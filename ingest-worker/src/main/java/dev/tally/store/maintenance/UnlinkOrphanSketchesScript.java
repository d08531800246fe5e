package dev.tally.store.maintenance;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class UnlinkOrphanSketchesScript {
    public static final Script SCRIPT = LuaSource.load("maintenance/unlink-orphan-sketches.lua");

    private UnlinkOrphanSketchesScript() {}
}
