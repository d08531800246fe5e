package dev.tally.store.shard;

import dev.tally.redis.Resp;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** When a store's newest backup was begun. Shard 0 records it, so that workers need no access to the backups. */
public final class LastBackup {
    private LastBackup() {}

    public static Optional<Instant> of(Shards shards) {
        String millis = Resp.text(Resp.list(shards.run(shards.call(0, ProbeShardScript.SCRIPT, List.of())))
                .get(3));
        return millis.isEmpty() ? Optional.empty() : Optional.of(Instant.ofEpochMilli(Long.parseLong(millis)));
    }

    public static void record(Shards shards, Instant taken) {
        shards.run(shards.call(0, RecordBackupTimeScript.SCRIPT, Resp.arguments(taken.toEpochMilli())));
    }
}
