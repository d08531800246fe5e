package dev.tally.store.maintenance;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.Collections;
import java.util.List;

/** Asks Redis, without writing, which of a worker's commands this user may not run. */
public final class WorkerPermissions {
    private static final Script SCRIPT = LuaSource.load("shard/denied-commands.lua");

    /** Each command is followed by a number of arguments that it accepts. */
    private static final String COMMANDS = "info 0 evalsha 2 time 0 exists 1 type 1 unlink 1 hget 2 hmget 2 hgetall 1"
            + " hvals 1 hlen 1 hscan 2 hset 3 hsetnx 3 hincrby 3 hdel 2 llen 1 rpush 2 zadd 3 zrem 2 zcard 1"
            + " zrangebylex 3";

    private static final int LONG_REQUEST = 5_000;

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

    /** Tries a request as long as those of a large flush. Some services allow fewer than 4,000 arguments. */
    public static void requireLongRequests(ScriptRunner redis, StoreSettings store) {
        Shards shards = new Shards(redis, store, Layout.forNewStore(store));
        List<byte[]> keys = Collections.nCopies(LONG_REQUEST, Resp.utf8(shards.key(0, KeyNames.META)));
        try {
            shards.run(shards.call(0, Script.command("EXISTS"), keys));
        } catch (UnavailableException e) {
            throw new UnavailableException(
                    "A worker needs requests of thousands of arguments, which serverless plans may not allow. "
                            + e.getMessage(),
                    e);
        }
    }
}
