package dev.tally.store.read;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class ReadRareSeriesScript {
    public static final Script SCRIPT = LuaSource.load("read/read-rare-series.lua");

    private ReadRareSeriesScript() {}
}
