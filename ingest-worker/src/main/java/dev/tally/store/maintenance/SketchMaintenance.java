package dev.tally.store.maintenance;

import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.ShardTransaction;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Walks the indexes of sketches in bounded steps: to unlink discarded and stray ones, and to notice lost ones. */
public final class SketchMaintenance {
    /** Each takes a few milliseconds, so a pass a minute costs Redis about a hundredth of its time. */
    private static final int STRAY_STEPS_A_PASS = 256;

    private final Shards shards;
    /** Where each shard's patrol goes on: an index and a member. */
    private final Map<Integer, List<byte[]>> patrols = new HashMap<>();

    public SketchMaintenance(Shards shards) {
        this.shards = shards;
    }

    /** Sweeps all that is due, and patrols one step further in each shard. Asks nothing of a shard without sketches. */
    public void pass(List<ShardInventory> all, BooleanSupplier stopping) {
        for (ShardInventory inventory : all) {
            int shard = inventory.shard();
            if (inventory.hasDiscards() || !inventory.sketchMonths().isEmpty()) {
                unlinkDiscarded(shards, shards.call(shard, UnlinkDiscardedSketchesScript.SCRIPT, List.of()), stopping);
            }
            if (!inventory.sketchMonths().isEmpty() && !stopping.getAsBoolean()) {
                patrols.put(shard, checkForLostSketches(shards, shard, "mark", patrols.getOrDefault(shard, List.of())));
            }
        }
        int steps = 0;
        for (ShardInventory inventory : all) {
            ScriptCall step = shards.call(inventory.shard(), UnlinkOrphanSketchesScript.SCRIPT, List.of());
            while (inventory.hasDiscards()
                    && steps < STRAY_STEPS_A_PASS
                    && !stopping.getAsBoolean()
                    && Resp.number(shards.run(step)) > 0) {
                steps++;
            }
        }
    }

    /** Has later passes search the shard's server for sketches that no index names. */
    public static void scheduleOrphanScan(ShardTransaction transaction) {
        transaction.set("uvStrays", "0");
    }

    /** One call at a time, so that other clients get their turns in between. */
    public static void unlinkDiscarded(Shards shards, ScriptCall sweep, BooleanSupplier stopping) {
        boolean more = true;
        while (more && !stopping.getAsBoolean()) {
            more = Resp.number(shards.run(sweep)) > 0;
        }
    }

    /** Takes a month's missing sketches off its index. */
    static void acceptLostSketches(Shards shards, int shard, YearMonth month) {
        List<byte[]> cursor = List.of();
        do {
            cursor = checkForLostSketches(shards, shard, String.valueOf(KeyNames.number(month)), cursor);
        } while (!cursor.isEmpty());
    }

    private static List<byte[]> checkForLostSketches(Shards shards, int shard, String action, List<byte[]> cursor) {
        List<byte[]> arguments = new ArrayList<>(Resp.arguments(action));
        arguments.addAll(cursor);
        return Resp.list(shards.run(shards.call(shard, FindLostSketchesScript.SCRIPT, arguments))).stream()
                .map(Resp::bytes)
                .toList();
    }
}
