package dev.tally.store.read;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class ReadMappingsScript {
    public static final Script SCRIPT = LuaSource.load("read/read-mappings.lua");

    private ReadMappingsScript() {}
}
