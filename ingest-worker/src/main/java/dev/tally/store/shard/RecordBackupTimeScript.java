package dev.tally.store.shard;

import dev.tally.redis.Script;

public final class RecordBackupTimeScript {
    public static final Script SCRIPT = LuaSource.load("shard/record-backup-time.lua");

    private RecordBackupTimeScript() {}
}
