package dev.tally.store.dump;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class StageSketchesScript {
    public static final Script SCRIPT = LuaSource.load("dump/stage-sketches.lua");

    private StageSketchesScript() {}
}
