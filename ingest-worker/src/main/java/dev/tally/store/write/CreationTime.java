package dev.tally.store.write;

import dev.tally.store.shard.ShardProbe;
import dev.tally.store.shard.Shards;
import java.time.Instant;

/** When a starting worker made the store. Shard 0 records it, to tell which of two stores of one name came second. */
public final class CreationTime {
    private CreationTime() {}

    /** The epoch if it is not on record. */
    public static Instant of(Shards shards) {
        String millis = ShardProbe.ofFirstShard(shards).createdMillis();
        return Instant.ofEpochMilli(millis.isEmpty() ? 0 : Long.parseLong(millis));
    }

    /** Returns the transaction, which must be the one that makes shard 0. */
    public static ShardTransaction recordedBy(ShardTransaction creation, Instant now) {
        creation.set("made", String.valueOf(now.toEpochMilli()));
        return creation;
    }
}
