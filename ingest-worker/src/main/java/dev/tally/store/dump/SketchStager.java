package dev.tally.store.dump;

import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes a backup's sketches under new indexes, which count as discarded until their shard is installed. So no sketch
 * needs renaming, and the sweep takes those of a restore that was cut.
 */
final class SketchStager {
    private static final int STEP_SKETCHES = 1_000;
    private static final int STEP_BYTES = 1 << 20;

    private final Shards shards;
    private final int shard;
    private final Map<String, String> newNames = new HashMap<>();
    private String dueSecond = "";

    /** Reserves a new name for each of the indexes, for this long. */
    SketchStager(Shards shards, int shard, List<String> indexes, Duration life) {
        this.shards = shards;
        this.shard = shard;
        if (!indexes.isEmpty()) {
            List<byte[]> arguments = Resp.arguments(life.toSeconds());
            indexes.forEach(index -> arguments.add(Resp.utf8(KeyNames.number(KeyNames.monthOf(index)))));
            List<?> reply = Resp.list(shards.run(shards.call(shard, ReserveSketchIndexScript.SCRIPT, arguments)));
            dueSecond = Resp.text(reply.get(0));
            for (int i = 0; i < indexes.size(); i++) {
                newNames.put(indexes.get(i), Resp.text(reply.get(i + 1)));
            }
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
            for (int bytes = 0; to < items.size() && to - from < 2 * STEP_SKETCHES && bytes < STEP_BYTES; to += 2) {
                bytes += items.get(to).length + items.get(to + 1).length;
            }
            List<byte[]> arguments = Resp.arguments(newIndex, dueSecond);
            arguments.addAll(items.subList(from, to));
            calls.add(shards.call(shard, StageSketchesScript.SCRIPT, arguments));
        }
    }
}
