package dev.tally.simulation;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.redis.ServerInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import redis.clients.jedis.Jedis;

/** A real Redis running the real scripts, behind a network that loses, repeats and delays, and a disk that forgets. */
final class SimRedis {
    private final Simulation world;
    private final ScriptRunner real;
    private final Jedis raw;
    private final List<ScriptCall> late = new ArrayList<>();
    private final Map<String, List<Map<String, byte[]>>> snapshots = new HashMap<>();
    private final Map<String, byte[]> whole = new TreeMap<>();

    SimRedis(Simulation world, ScriptRunner real, Jedis raw) {
        this.world = world;
        this.real = real;
        this.raw = raw;
    }

    ScriptRunner asSeenBy(BooleanSupplier crashed) {
        return new ScriptRunner() {
            @Override
            public List<String> deployments() {
                return real.deployments();
            }

            @Override
            public boolean ranged() {
                return false;
            }

            @Override
            public List<Object> run(List<ScriptCall> calls) {
                return runWithFaults(calls, crashed);
            }

            @Override
            public List<ServerInfo> primaries() {
                return List.of();
            }
        };
    }

    // Each shard might be on a server of its own, so the calls run in any order and anything can happen between them.
    private List<Object> runWithFaults(List<ScriptCall> calls, BooleanSupplier crashed) {
        List<ScriptCall> order = new ArrayList<>(calls);
        Collections.shuffle(order, world.random);
        Object[] replies = new Object[calls.size()];
        boolean unknown = false;
        for (ScriptCall call : order) {
            world.stall();
            if (crashed.getAsBoolean() || world.faultChance(120)) {
                throw new UnavailableException("the connection was cut");
            } else if (world.faultChance(80)) {
                List<byte[]> arguments = call.arguments().get();
                late.add(new ScriptCall(call.deployment(), call.script(), call.keys(), () -> arguments));
                unknown = true;
            } else {
                replies[calls.indexOf(call)] = apply(call);
                if (world.faultChance(80)) {
                    replies[calls.indexOf(call)] = apply(call);
                }
                unknown |= world.faultChance(120);
            }
        }
        if (unknown) {
            throw new UnavailableException("a reply was lost");
        }
        return List.of(replies);
    }

    private Object apply(ScriptCall call) {
        Object reply = real.run(List.of(call)).get(0);
        // Only the scripts that write answer with a number.
        if (reply instanceof Long) {
            world.checkShard(call.keys().get(0));
        }
        return reply;
    }

    void deliverLateRequest() {
        if (!late.isEmpty()) {
            apply(late.remove(world.random.nextInt(late.size())));
        }
    }

    void snapshot(String metaKey) {
        Map<String, byte[]> copy = new TreeMap<>();
        keysOf(metaKey).forEach(key -> copy.put(key, raw.dump(key)));
        snapshots.computeIfAbsent(metaKey, unused -> new ArrayList<>()).add(copy);
    }

    /** To any earlier state, also one that an earlier rollback had undone. */
    void rollBack(String metaKey) {
        List<Map<String, byte[]>> earlier = snapshots.getOrDefault(metaKey, List.of(Map.of()));
        keysOf(metaKey).forEach(raw::del);
        earlier.get(world.random.nextInt(earlier.size())).forEach((key, dump) -> raw.restore(key, 0, dump));
    }

    void snapshotWhole() {
        whole.clear();
        raw.keys("*").forEach(key -> whole.put(key, raw.dump(key)));
    }

    void rollBackWhole() {
        raw.flushAll();
        whole.forEach((key, dump) -> raw.restore(key, 0, dump));
    }

    void loseKey(String metaKey) {
        List<String> keys = keysOf(metaKey);
        if (!keys.isEmpty()) {
            raw.del(keys.get(world.random.nextInt(keys.size())));
        }
    }

    private List<String> keysOf(String metaKey) {
        return raw.keys(metaKey.replace(":meta", ":*")).stream().sorted().toList();
    }
}
