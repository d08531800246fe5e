package dev.tally.store;

import dev.tally.event.Periods;
import dev.tally.store.Coverage.Hole;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.List;

/** The two ways out for a shard that has lost some of its keys. */
public final class Repairs {
    private Repairs() {}

    /** Removes the shards whole, to be recounted. */
    public static void wipe(Shards shards, List<Integer> damaged) {
        shards.run(damaged.stream()
                .map(shard -> shards.call(shard, Scripts.WIPE, List.of()))
                .toList());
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
