package dev.tally.store.shard;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import java.time.Instant;
import java.util.Optional;

/** When a store's newest backup was begun. Shard 0 records it, so that workers need no access to the backups. */
public final class LastBackup {
    private static final Script SCRIPT = LuaSource.load("shard/record-backup-time.lua");

    private LastBackup() {}

    public static Optional<Instant> of(Shards shards) {
        String millis = ShardProbe.ofFirstShard(shards).backedUpMillis();
        return millis.isEmpty() ? Optional.empty() : Optional.of(Instant.ofEpochMilli(Long.parseLong(millis)));
    }

    public static void record(Shards shards, Instant taken) {
        shards.run(shards.call(0, SCRIPT, Resp.arguments(taken.toEpochMilli())));
    }
}
