package dev.tally.store.generation;

import dev.tally.fault.TallyException;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.Generation;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Layout;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardProbe;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreLocation;
import dev.tally.store.shard.StoreMovedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The switch from one generation to the next. One write to the old shard 0 decides it. Every later step is safe to
 * repeat, and is done by whoever finds it missing.
 */
public final class GenerationSwitch {
    /** The longest that workers wait for a recount that is cut while it switches. */
    public static final Duration MAX_PAUSE = Duration.ofSeconds(10);

    private static final Script PAUSE = LuaSource.load("generation/pause-shard.lua");
    private static final Script NAME_SUCCESSOR = LuaSource.load("generation/name-successor.lua");
    private static final Script CLEAR = LuaSource.load("generation/clear-shard.lua");
    private static final List<String> PAUSED = List.of("paused");

    private GenerationSwitch() {}

    /** Stops all counting in the old generation for {@link #MAX_PAUSE}. Its readers go on. */
    public static void pause(Shards old, Generation next) {
        List<byte[]> arguments = Resp.arguments(next.number(), MAX_PAUSE.toSeconds());
        // Shard 0 goes first, so that no other's pause has ended while its own lasts.
        for (List<Integer> some :
                List.of(List.of(0), old.all().subList(1, old.all().size()))) {
            old.run(some.stream()
                    .map(shard -> old.call(shard, PAUSE, PAUSED, () -> arguments))
                    .toList());
        }
    }

    /** False if the pause has ended, another recount has taken over, or Redis has lost part of the new generation. */
    public static boolean commit(Shards old, Shards next) {
        List<byte[]> arguments = Resp.arguments(next.generation().text(), RecountRecord.leftoverText(next, old));
        return isWhole(next) && Resp.number(old.run(old.call(0, NAME_SUCCESSOR, PAUSED, () -> arguments))) == 1;
    }

    private static boolean isWhole(Shards shards) {
        long finished = shards.probe(shards.all(), shards.deployments()).stream()
                .filter(ShardProbe::isFinished)
                .count();
        return finished >= shards.layout().shards();
    }

    /** Names the successor in all the old shards, and on the successor's own servers. */
    public static void complete(Shards old, Generation next) {
        List<byte[]> arguments = Resp.arguments(next.text(), "");
        old.run(old.all().stream()
                .map(shard -> old.call(shard, NAME_SUCCESSOR, arguments))
                .toList());
        publish(old.location().of(next, old.settings()).withDefaultLayout(old.settings()));
    }

    /** Every search begins at the first generation's keys, so each server gets some, of which any one will do. */
    private static void publish(Shards current) {
        Shards first = StoreLocation.first(current.redis()).withDefaultLayout(current.settings());
        List<byte[]> arguments = Resp.arguments(current.generation().text(), "");
        List<ScriptCall> calls = new ArrayList<>();
        for (int deployment = 0; deployment < first.deployments(); deployment++) {
            for (int shard = 0;
                    shard < Math.min(Layout.DEFAULT_SHARDS, first.layout().shards());
                    shard++) {
                calls.add(new ScriptCall(
                        deployment, NAME_SUCCESSOR, List.of(first.key(shard, KeyNames.META)), () -> arguments));
            }
        }
        first.run(calls);
    }

    /** Repeats a switch that Redis has forgotten, if all of its generation is still there. Returns whether it did. */
    public static boolean redo(Shards old, Generation next, Layout layout) {
        if (!isWhole(new Shards(old.location().of(next, old.settings()), old.settings(), layout))) {
            return false;
        }
        complete(old, next);
        return true;
    }

    /**
     * Before a worker resumes, undoes what a rollback to before the switch may have left. A shard that went back to
     * being unfinished is removed, and so recounted as a lost one.
     *
     * @throws StoreMovedException if Redis now names another generation
     */
    public static void requireCurrent(Shards shards) {
        if (shards.isUnderConstruction() && !isWhole(shards)) {
            // The log may not give back what was copied, and the old generation still has it. So the recount ends.
            throw new TallyException("Redis lost part of the new generation before the switch");
        } else if (shards.generation().number() == 0 || shards.isUnderConstruction()) {
            return;
        }
        StoreLocation.Current current = StoreLocation.current(shards.redis(), shards.settings());
        Generation found = current.location().generation();
        if (found.number() > shards.generation().number()) {
            throw new StoreMovedException(shards, found);
        } else if (found.number() < shards.generation().number()) {
            if (current.firstShard().isPresent()) {
                throw new StoreMovedException(shards, null);
            }
            publish(shards);
        }
        clear(shards, true);
    }

    /** Removes the keys of a generation that is not in use. */
    public static void remove(Shards unused) {
        clear(unused, false);
    }

    private static void clear(Shards shards, boolean onlyUnfinished) {
        shards.run(shards.all().stream()
                .map(shard -> shards.call(shard, CLEAR, Resp.arguments(onlyUnfinished)))
                .toList());
    }
}
