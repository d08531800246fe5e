package dev.tally.store;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** When a store's newest backup was begun. Shard 0 records it, so that workers need no access to the backups. */
public final class LastBackup {
    private LastBackup() {}

    public static Optional<Instant> of(Shards shards) {
        String millis = Wire.text(
                Wire.list(shards.run(shards.call(0, Scripts.PROBE, List.of()))).get(3));
        return millis.isEmpty() ? Optional.empty() : Optional.of(Instant.ofEpochMilli(Long.parseLong(millis)));
    }

    public static void record(Shards shards, Instant taken) {
        shards.run(shards.call(0, Scripts.NOTE, Wire.arguments(taken.toEpochMilli())));
    }
}
