package dev.tally.store.seal;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class SealMonthScript {
    public static final Script SCRIPT = LuaSource.load("seal/seal-month.lua");

    private SealMonthScript() {}
}
