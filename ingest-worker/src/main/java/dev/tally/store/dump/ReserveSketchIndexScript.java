package dev.tally.store.dump;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class ReserveSketchIndexScript {
    public static final Script SCRIPT = LuaSource.load("dump/reserve-sketch-index.lua");

    private ReserveSketchIndexScript() {}
}
