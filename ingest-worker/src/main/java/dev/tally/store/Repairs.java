package dev.tally.store;

import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.redis.ScriptCall;
import dev.tally.store.Coverage.Hole;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** The two ways out for a shard that has lost some of its keys. */
public final class Repairs {
    private Repairs() {}

    /**
     * Removes the shards whole, to be recounted. One that was repaired, restored or recounted since it was read stays.
     *
     * @param partitions those that the caller counts, whose positions must not have moved
     * @return the shards that were removed
     */
    public static List<Integer> wipe(Shards shards, List<ShardState> unsound, List<Partition> partitions) {
        List<ScriptCall> calls = new ArrayList<>();
        for (ShardState state : unsound) {
            Map<String, String> expected = new LinkedHashMap<>();
            partitions.forEach(partition -> expected.put(
                    ShardState.POSITION + partition,
                    Objects.toString(state.positions().get(partition), "")));
            boolean damaged = !state.contents().missingKeys().isEmpty();
            calls.add(shards.call(state.shard(), Scripts.WIPE, wipeArguments(damaged, expected)));
        }
        List<Object> replies = shards.run(calls);
        return IntStream.range(0, unsound.size())
                .filter(i -> Wire.number(replies.get(i)) >= 0)
                .mapToObj(i -> unsound.get(i).shard())
                .toList();
    }

    static List<byte[]> wipeArguments(boolean damaged, Map<String, String> expectedMeta) {
        List<byte[]> arguments = Wire.arguments(damaged, expectedMeta.size());
        expectedMeta.keySet().forEach(field -> arguments.add(Wire.utf8(field)));
        expectedMeta.values().forEach(value -> arguments.add(Wire.utf8(value)));
        return arguments;
    }

    /** Goes on without the missing keys, and marks what they held as incomplete. */
    public static void forgoMissingKeys(Shards shards, Contents contents) {
        for (String name : contents.missingKeys()) {
            if (Keys.isLostSketch(name)) {
                SketchUpkeep.forgo(shards, contents.shard(), Keys.monthOf(name));
            }
            String hole = name.equals(Keys.FRESH)
                    ? ""
                    : Holes.line(
                            holeOf(shards.layout().periods(), name, contents.serverTime()),
                            Holes.LOST_KEY + shards.key(contents.shard(), name));
            shards.run(shards.call(contents.shard(), Scripts.FORGO, Wire.arguments(name, hole)));
        }
    }

    private static Hole holeOf(Periods periods, String name, Instant now) {
        if (name.equals(Keys.PARKED)) {
            return new Hole(null, now);
        }
        YearMonth month = Keys.monthOf(name);
        boolean wholeMonth = Keys.isSealed(name) || Keys.isIndex(name) || Keys.isLostSketch(name);
        LocalDate first = wholeMonth ? month.atDay(1) : periods.date(Keys.periodOf(periods, name));
        LocalDate last = wholeMonth ? month.atEndOfMonth() : first;
        return new Hole(
                first.atStartOfDay(periods.zone()).toInstant(),
                last.plusDays(1).atStartOfDay(periods.zone()).toInstant().minusMillis(1));
    }
}
