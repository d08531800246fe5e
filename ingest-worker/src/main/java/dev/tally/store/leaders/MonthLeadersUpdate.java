package dev.tally.store.leaders;

import dev.tally.event.Periods;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.leaders.MonthLeaders.Header;
import dev.tally.store.shard.Shards;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a month's leaders current while it is sealed, from the entities that change. If anyone else writes the month
 * meanwhile, it leaves them stale, and {@link LeaderMaintenance} makes them anew.
 */
public final class MonthLeadersUpdate {
    /** Bounds never fall by an update. So once one entity in this many may have, the lists are made anew. */
    private static final int ENTITIES_PER_DECREASE = 4;

    private final MonthLeaders leaders;
    private final boolean[] changedDays = new boolean[Integer.SIZE];
    private MonthLeaders.@Nullable Stored stored;
    /** Null unless the stored leaders and these cover the month. */
    private @Nullable MonthLists lists;

    private String stamp = "";
    private long decreases;

    /** @param livePeriods those that are sealed, all of one month */
    public MonthLeadersUpdate(Shards shards, int shard, List<Integer> livePeriods) {
        Periods periods = shards.layout().periods();
        leaders = new MonthLeaders(shards, shard, periods.month(livePeriods.get(0)));
        livePeriods.forEach(period -> changedDays[periods.date(period).getDayOfMonth()] = true);
    }

    /**
     * Takes a step that has been applied.
     *
     * @param packed the new month of each entity
     * @param negatives how many of the counts that it added were negative
     */
    public void sealed(
            String stampBefore, String stampAfter, SeriesNames names, Map<String, byte[]> packed, long negatives) {
        if (stored == null) {
            begin();
        }
        MonthLists current = stampBefore.equals(stamp) ? lists : null;
        if (current != null) {
            packed.forEach((entity, month) -> current.add(entity, month, names));
        }
        lists = current;
        stamp = stampAfter;
        decreases += negatives;
    }

    private void begin() {
        stored = leaders.fetch(List.of());
        if (!stored.header().isEmpty()) {
            Header header = Header.parse(stored.header());
            stamp = header.stamp();
            decreases = header.decreases();

            lists = leaders.emptyLists(stored.entities(), header.series().size(), day -> changedDays[day]);
        }
    }

    /** Call after the last step. */
    public void save() {
        if (stored != null
                && lists != null
                && !lists.hasTooManySeries()
                && decreases * ENTITIES_PER_DECREASE <= stored.entities()) {
            Header before = Header.parse(stored.header());
            leaders.merge(stored.header(), new Header(stamp, before.days(), decreases, before.series()), lists);
        }
    }
}
