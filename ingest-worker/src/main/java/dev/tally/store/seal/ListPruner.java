package dev.tally.store.seal;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Takes counters that are gone out of a live hash's lists. */
public final class ListPruner {
    private static final Script SCRIPT = LuaSource.load("seal/prune-lists.lua");
    private static final int PARTS_PER_CALL = 500;

    private ListPruner() {}

    /** Takes the fields of the lists' heads and chunks, and sorts them. */
    public static void prune(Shards shards, int shard, String liveName, List<byte[]> parts, BooleanSupplier stopping) {
        // A head can go only after its chunks, whose fields are longer.
        parts.sort(Comparator.comparingInt(field -> -field.length));
        for (int from = 0; from < parts.size() && !stopping.getAsBoolean(); ) {
            List<byte[]> arguments = Resp.arguments(shards.layoutText(), liveName);
            arguments.addAll(parts.subList(from, Math.min(parts.size(), from + PARTS_PER_CALL)));
            from += (int) Resp.number(shards.run(shards.call(shard, SCRIPT, List.of(liveName), () -> arguments)));
        }
    }
}
