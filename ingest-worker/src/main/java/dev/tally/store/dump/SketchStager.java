package dev.tally.store.dump;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes a backup's sketches under new indexes, which count as discarded until their shard is installed. So no sketch
 * needs renaming, and maintenance unlinks those of an interrupted restore.
 */
final class SketchStager {
    private static final Script RESERVE_INDEXES = LuaSource.load("dump/reserve-sketch-index.lua");
    private static final Script STAGE_SKETCHES = LuaSource.load("dump/stage-sketches.lua");
    private static final int SKETCHES_PER_CALL = 1_000;
    private static final int BYTES_PER_CALL = 1 << 20;

    private final Shards shards;
    private final int shard;
    private final Map<String, String> newNames = new HashMap<>();
    private String dueSecond = "";

    /** Reserves a new name for each of the indexes, for this long. */
    SketchStager(Shards shards, int shard, List<String> indexes, Duration ttl) {
        this.shards = shards;
        this.shard = shard;
        if (!indexes.isEmpty()) {
            List<byte[]> arguments = Resp.arguments(
                    shards.serverTimes(List.of(shard)).get(0).plus(ttl).getEpochSecond());
            indexes.forEach(index -> arguments.add(Resp.utf8(KeyNames.number(KeyNames.monthOf(index)))));
            ReplyReader reply = new ReplyReader(shards.run(shards.call(shard, RESERVE_INDEXES, arguments)));
            dueSecond = reply.text();
            indexes.forEach(index -> newNames.put(index, reply.text()));
        }
    }

    /** By which the scripts know that the reservation still stands. */
    String dueSecond() {
        return dueSecond;
    }

    /** The name that any key of the backup has once it is installed. */
    String newName(String name) {
        return newNames.getOrDefault(name, name);
    }

    /** Takes members and their sketches in turn. */
    void stage(String newIndex, List<byte[]> items, List<ScriptCall> calls) {
        for (int from = 0, to = 0; from < items.size(); from = to) {
            for (int bytes = 0;
                    to < items.size() && to - from < 2 * SKETCHES_PER_CALL && bytes < BYTES_PER_CALL;
                    to += 2) {
                bytes += items.get(to).length + items.get(to + 1).length;
            }
            List<byte[]> arguments = Resp.arguments(newIndex, dueSecond);
            arguments.addAll(items.subList(from, to));
            calls.add(shards.call(shard, STAGE_SKETCHES, arguments));
        }
    }
}
