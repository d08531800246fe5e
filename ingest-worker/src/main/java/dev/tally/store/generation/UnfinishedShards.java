package dev.tally.store.generation;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.List;

/** Numbered writes to shards whose counts do not yet match their offsets. A write that Redis forgets fails the next. */
public final class UnfinishedShards {
    /** The field of meta that marks such a shard, and counts its writes. */
    static final String FIELD = "unfinished";

    private static final Script BUILD = LuaSource.load("generation/build-shard.lua");

    private final Shards shards;
    private final long[] steps;

    UnfinishedShards(Shards shards) {
        this.shards = shards;
        steps = new long[shards.layout().shards()];
    }

    public Shards shards() {
        return shards;
    }

    /** Sets a field of every shard's meta. */
    public void set(String field, String value) {
        run(shards.all().stream()
                .map(shard ->
                        shards.call(shard, BUILD, Resp.arguments(steps[shard]++, false, KeyNames.META, field, value)))
                .toList());
    }

    /** Takes fields and values in turn. */
    void writePacked(int shard, String name, List<byte[]> fields) {
        List<byte[]> arguments = Resp.arguments(steps[shard]++, false, name);
        arguments.addAll(fields);
        run(List.of(shards.call(shard, BUILD, List.of(name), () -> arguments)));
    }

    /**
     * Declares every shard whole.
     *
     * @param confirmFlushes throws unless the shards hold all that was flushed to them. It runs between two numbered
     *     writes, so no rollback can slip past both checks.
     */
    public void finish(Runnable confirmFlushes) {
        stepAll(false);
        confirmFlushes.run();
        stepAll(true);
    }

    private void stepAll(boolean last) {
        run(shards.all().stream()
                .map(shard -> shards.call(shard, BUILD, Resp.arguments(steps[shard]++, last, "")))
                .toList());
    }

    private void run(List<ScriptCall> calls) {
        if (!shards.run(calls).stream().allMatch(reply -> Resp.number(reply) == 1)) {
            throw lostWrites();
        }
    }

    public static UnavailableException lostWrites() {
        return new UnavailableException("Redis lost part of the new generation while it was being written");
    }
}
