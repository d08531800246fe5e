package dev.tally.store.scan;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class ListHashesScript {
    public static final Script SCRIPT = LuaSource.load("scan/list-hashes.lua");

    private ListHashesScript() {}
}
