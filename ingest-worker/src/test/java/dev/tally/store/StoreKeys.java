package dev.tally.store;

import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.Shards;
import java.util.List;

/** Key names, for tests outside this package that tamper with Redis. */
public final class StoreKeys {
    private StoreKeys() {}

    /** By shard. */
    public static List<String> metaKeys(Shards shards) {
        return shards.all().stream()
                .map(shard -> shards.key(shard, KeyNames.META))
                .toList();
    }
}
