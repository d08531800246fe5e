package dev.tally.store.dump;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class DumpSketchPageScript {
    public static final Script SCRIPT = LuaSource.load("dump/dump-sketch-page.lua");

    private DumpSketchPageScript() {}
}
