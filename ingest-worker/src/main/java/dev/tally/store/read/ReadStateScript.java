package dev.tally.store.read;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.util.List;
import java.util.Map;

/** Reads a shard's state, without its inventory, which needs commands that a read-only user may not run. */
final class ReadStateScript {
    private static final Script SCRIPT = LuaSource.load("read/read-state.lua");

    private ReadStateScript() {}

    static ShardState read(StoreHandle store, int shard) {
        Shards shards = store.shards();
        ReplyReader reply = new ReplyReader(shards.run(shards.call(shard, SCRIPT, List.of())));
        Map<String, String> meta = reply.hash();
        store.checkLayout(shards, shard, meta.getOrDefault("layout", ""));
        return ShardState.withoutInventory(shards, shard, meta, reply.hash());
    }
}
