package dev.tally.store.write;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class ShardTransactionScript {
    public static final Script SCRIPT = LuaSource.load("write/shard-transaction.lua");

    private ShardTransactionScript() {}
}
