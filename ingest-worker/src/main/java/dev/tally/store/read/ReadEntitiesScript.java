package dev.tally.store.read;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class ReadEntitiesScript {
    public static final Script SCRIPT = LuaSource.load("read/read-entities.lua");

    private ReadEntitiesScript() {}
}
