package dev.tally.store.maintenance;

import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;

public final class RecordRetentionScript {
    public static final Script SCRIPT = LuaSource.load("maintenance/record-retention.lua");

    private RecordRetentionScript() {}
}
