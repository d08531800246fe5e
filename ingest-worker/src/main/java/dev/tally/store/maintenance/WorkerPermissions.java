package dev.tally.store.maintenance;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.List;

/** Asks Redis, without writing, which of a worker's commands this user may not run. */
public final class WorkerPermissions {
    private static final Script SCRIPT = LuaSource.load("shard/denied-commands.lua");

    /** Each command is followed by a number of arguments that it accepts. */
    private static final String COMMANDS = "info 0 evalsha 2 time 0 exists 1 type 1 unlink 1 hget 2 hmget 2 hgetall 1"
            + " hvals 1 hlen 1 hscan 2 hset 3 hsetnx 3 hincrby 3 hdel 2 llen 1 rpush 2 zadd 3 zrem 2 zcard 1"
            + " zrangebylex 3";

    private WorkerPermissions() {}

    /** In lower case. Every shard is asked, since each node of a Cluster has users of its own. */
    public static List<String> denied(ScriptRunner redis, StoreSettings store) {
        Shards shards = new Shards(redis, store, Layout.forNewStore(store));
        List<byte[]> arguments = Resp.arguments((Object[]) COMMANDS.split(" "));
        return shards
                .run(shards.all().stream()
                        .map(shard -> shards.call(shard, SCRIPT, arguments))
                        .toList())
                .stream()
                .flatMap(reply -> Resp.list(reply).stream().map(Resp::text))
                .distinct()
                .toList();
    }
}
