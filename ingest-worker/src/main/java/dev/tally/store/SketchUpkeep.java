package dev.tally.store;

import dev.tally.redis.ScriptCall;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Walks the indexes of sketches in bounded steps: to unlink discarded and stray ones, and to notice lost ones. */
public final class SketchUpkeep {
    /** Each takes a few milliseconds, so a pass a minute costs Redis about a hundredth of its time. */
    private static final int STRAY_STEPS_A_PASS = 256;

    private final Shards shards;
    /** Where each shard's patrol goes on: an index and a member. */
    private final Map<Integer, List<byte[]>> patrols = new HashMap<>();

    public SketchUpkeep(Shards shards) {
        this.shards = shards;
    }

    /** Sweeps all that is due, and patrols one step further in each shard. Asks nothing of a shard without sketches. */
    public void pass(List<Contents> all, BooleanSupplier stopping) {
        for (Contents contents : all) {
            int shard = contents.shard();
            if (contents.hasDiscards() || !contents.sketchMonths().isEmpty()) {
                sweep(shards, shards.call(shard, Scripts.SWEEP, List.of()), stopping);
            }
            if (!contents.sketchMonths().isEmpty() && !stopping.getAsBoolean()) {
                patrols.put(shard, patrol(shards, shard, "mark", patrols.getOrDefault(shard, List.of())));
            }
        }
        int steps = 0;
        for (Contents contents : all) {
            ScriptCall step = shards.call(contents.shard(), Scripts.STRAYS, List.of());
            while (contents.hasDiscards()
                    && steps < STRAY_STEPS_A_PASS
                    && !stopping.getAsBoolean()
                    && Wire.number(shards.run(step)) > 0) {
                steps++;
            }
        }
    }

    /** Has later passes search the shard's server for sketches that no index names. */
    static void seekStrays(Step step) {
        step.set("uvStrays", "0");
    }

    /** One call at a time, so that other clients get their turns in between. */
    static void sweep(Shards shards, ScriptCall sweep, BooleanSupplier stopping) {
        boolean more = true;
        while (more && !stopping.getAsBoolean()) {
            more = Wire.number(shards.run(sweep)) > 0;
        }
    }

    /** Takes a month's missing sketches off its index. */
    static void forgo(Shards shards, int shard, YearMonth month) {
        List<byte[]> cursor = List.of();
        do {
            cursor = patrol(shards, shard, String.valueOf(Keys.number(month)), cursor);
        } while (!cursor.isEmpty());
    }

    private static List<byte[]> patrol(Shards shards, int shard, String action, List<byte[]> cursor) {
        List<byte[]> arguments = new ArrayList<>(Wire.arguments(action));
        arguments.addAll(cursor);
        return Wire.list(shards.run(shards.call(shard, Scripts.PATROL, arguments))).stream()
                .map(Wire::bytes)
                .toList();
    }
}
