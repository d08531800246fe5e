package dev.tally.store.leaders;

import dev.tally.event.Series;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** The lists that together cover a question's counts in one shard. An entity's count is a sum over those of its kind. */
public final class ShardLeaders {
    private final Map<String, List<LeaderCursor>> byKind = new HashMap<>();

    void add(Series series, byte[] encodedList) {
        byKind.computeIfAbsent(series.kind(), unused -> new ArrayList<>()).add(new LeaderCursor(encodedList));
    }

    /** Gives up to so many further entities from each list, with repeats. False if there were none. */
    public boolean advance(int depth, Consumer<String> entities) {
        boolean advanced = false;
        for (List<LeaderCursor> lists : byKind.values()) {
            for (LeaderCursor list : lists) {
                for (int i = 0; i < depth && list.hasNext(); i++) {
                    entities.accept(list.next());
                    advanced = true;
                }
            }
        }
        return advanced;
    }

    /** No entity that {@link #advance} has yet to give has a higher count. Infinite if nothing is known. */
    public double ceiling() {
        return highestSum(LeaderCursor::ceiling);
    }

    /** No entity's count lies further below zero. Infinite if nothing is known. */
    public double deficit() {
        return highestSum(list -> -Math.max(list.lowest(), -Long.MAX_VALUE));
    }

    private double highestSum(ToLongFunction<LeaderCursor> value) {
        double highest = 0;
        for (List<LeaderCursor> lists : byKind.values()) {
            double sum = 0;
            for (LeaderCursor list : lists) {
                sum += (double) value.applyAsLong(list);
            }
            highest = Math.max(highest, sum);
        }
        // Below this, doubles are exact, and so is the sum of two.
        return highest < 0x1p52 ? highest : Double.POSITIVE_INFINITY;
    }
}
