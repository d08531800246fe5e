package dev.tally.store.shard;

import dev.tally.redis.Script;

public final class FetchSealedScript {
    public static final Script SCRIPT = LuaSource.load("shard/fetch-sealed.lua");

    private FetchSealedScript() {}
}
