package dev.tally.store.maintenance;

import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.Coverage.Hole;
import dev.tally.store.format.Holes;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** The two ways to repair a shard that has lost some of its keys. */
public final class ShardRepairs {
    private static final Script ACCEPT_LOST_KEY = LuaSource.load("maintenance/accept-lost-key.lua");

    private ShardRepairs() {}

    /**
     * Removes the shards whole, to be recounted. One that was repaired, restored or recounted since it was read stays.
     *
     * @param partitions those that the caller counts, whose positions must not have moved
     * @return the shards that were removed
     */
    public static List<Integer> wipe(Shards shards, List<ShardState> states, List<Partition> partitions) {
        List<ScriptCall> calls = new ArrayList<>();
        for (ShardState state : states) {
            Map<String, String> expected = new LinkedHashMap<>();
            partitions.forEach(partition -> expected.put(
                    ShardState.POSITION + partition,
                    Objects.toString(state.positions().get(partition), "")));
            boolean damaged = !state.inventory().missingKeys().isEmpty();
            calls.add(RemoveShardScript.call(
                    shards, state.shard(), shards.deploymentOf(state.shard()), damaged, expected));
        }
        List<Object> replies = shards.run(calls);
        return IntStream.range(0, states.size())
                .filter(i -> RemoveShardScript.removed(replies.get(i)))
                .mapToObj(i -> states.get(i).shard())
                .toList();
    }

    /** Goes on without the missing keys, and marks what they held as incomplete. */
    public static void acceptLostKeys(Shards shards, ShardInventory inventory) {
        for (String name : inventory.missingKeys()) {
            if (KeyNames.isMinutes(KeyNames.baseName(name))) {
                MinuteRetention.acceptLost(shards, inventory, name);
                continue;
            }

            String hole = name.equals(KeyNames.FRESH) || name.equals(KeyNames.ERASURES) || KeyNames.isLeaders(name)
                    ? ""
                    : Holes.line(
                            holeOf(shards.layout().periods(), name, inventory.serverTime()),
                            Holes.LOST_KEY + shards.key(inventory.shard(), name));
            shards.run(shards.call(inventory.shard(), ACCEPT_LOST_KEY, Resp.arguments(name, hole)));
        }
    }

    private static Hole holeOf(Periods periods, String name, Instant now) {
        if (name.equals(KeyNames.PARKED)) {
            return new Hole(null, now);
        }
        YearMonth month = KeyNames.monthOf(name);
        boolean wholeMonth = KeyNames.isSealed(KeyNames.baseName(name)) || KeyNames.holdsVisitors(name);
        LocalDate first = wholeMonth ? month.atDay(1) : periods.date(KeyNames.periodOf(periods, name));
        LocalDate last = wholeMonth ? month.atEndOfMonth() : first;
        return new Hole(
                first.atStartOfDay(periods.zone()).toInstant(),
                last.plusDays(1).atStartOfDay(periods.zone()).toInstant().minusMillis(1));
    }
}
