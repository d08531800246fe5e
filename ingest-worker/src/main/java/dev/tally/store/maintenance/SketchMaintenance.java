package dev.tally.store.maintenance;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.YearMonth;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Unlinks discarded and orphaned sketches, and looks for lost ones, all in short calls. */
public final class SketchMaintenance {
    private static final Script UNLINK_DISCARDED = LuaSource.load("maintenance/unlink-discarded-sketches.lua");
    private static final Script UNLINK_ORPHANS = LuaSource.load("maintenance/unlink-orphan-sketches.lua");
    private static final Script FIND_LOST = LuaSource.load("maintenance/find-lost-sketches.lua");
    /** Each takes a few milliseconds, so a pass a minute costs Redis about a hundredth of its time. */
    private static final int ORPHAN_SCANS_PER_PASS = 256;

    private final Shards shards;
    /** By shard, where the search for lost sketches continues: a month and a member. */
    private final Map<Integer, List<byte[]>> lossCheckCursors = new HashMap<>();

    public SketchMaintenance(Shards shards) {
        this.shards = shards;
    }

    /** Unlinks all that is due, and checks one more page of each shard for lost sketches. */
    public void pass(List<ShardInventory> all, BooleanSupplier stopping) {
        for (ShardInventory inventory : all) {
            int shard = inventory.shard();
            if (inventory.hasDiscards() || !inventory.sketchMonths().isEmpty()) {
                unlinkDiscarded(shards, shard, shards.deploymentOf(shard), stopping);
            }
            if (!inventory.sketchMonths().isEmpty() && !stopping.getAsBoolean()) {
                lossCheckCursors.put(
                        shard,
                        checkForLostSketches(shards, shard, "mark", lossCheckCursors.getOrDefault(shard, List.of())));
            }
        }
        int scans = 0;
        for (ShardInventory inventory : all) {
            ScriptCall scan = shards.call(inventory.shard(), UNLINK_ORPHANS, List.of());
            while (inventory.hasDiscards()
                    && scans < ORPHAN_SCANS_PER_PASS
                    && !stopping.getAsBoolean()
                    && Resp.number(shards.run(scan)) > 0) {
                scans++;
            }
        }
    }

    public static void unlinkDiscarded(Shards shards, int shard) {
        unlinkDiscarded(shards, shard, shards.deploymentOf(shard), () -> false);
    }

    /** One call at a time, so that other clients get their turns in between. */
    public static void unlinkDiscarded(Shards shards, int shard, int deployment, BooleanSupplier stopping) {
        List<String> meta = List.of(shards.key(shard, KeyNames.META));
        String second = new ReplyReader(shards.run(new ScriptCall(deployment, Script.TIME, meta, List::of))).text();
        ScriptCall call = new ScriptCall(deployment, UNLINK_DISCARDED, meta, () -> Resp.arguments(second));
        boolean more = true;
        while (more && !stopping.getAsBoolean()) {
            more = Resp.number(shards.run(call)) > 0;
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
        List<byte[]> arguments = Resp.arguments(action);
        arguments.addAll(cursor);
        return Resp.byteStrings(shards.run(shards.call(shard, FIND_LOST, arguments)));
    }
}
