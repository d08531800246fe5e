package dev.tally.store.dump;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class DumpSealedPageScript {
    public static final Script SCRIPT = LuaSource.load("dump/dump-sealed-page.lua");

    private DumpSealedPageScript() {}
}
