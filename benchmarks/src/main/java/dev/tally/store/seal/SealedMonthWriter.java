package dev.tally.store.seal;

import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.shard.Shards;
import java.time.YearMonth;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes a month that a daily shard does not hold yet, with the sealer's packing and script but without passing through
 * the live tier. It is here because only this package knows the format.
 */
public final class SealedMonthWriter {
    /** A count by its series' position and its day of the month, both from 0. */
    public interface Counts {
        long of(int series, int day);
    }

    private static final int STEP_ENTITIES = 1_000;

    private final Shards shards;
    private final int shard;
    private final YearMonth month;
    private final List<String> series;

    private final long[][] totals;
    private String writtenNames = "";
    private final Map<String, PackedMonth> pending = new LinkedHashMap<>();

    public SealedMonthWriter(Shards shards, int shard, YearMonth month, List<String> series) {
        this.shards = shards;
        this.shard = shard;
        this.month = month;
        this.series = series;
        totals = new long[series.size()][month.lengthOfMonth()];
    }

    public void add(String entity, Counts counts) {

        for (int index = 0; index < totals.length; index++) {
            for (int day = 0; day < totals[index].length; day++) {
                long count = counts.of(index, day);
                if (count != 0) {
                    pending.computeIfAbsent(entity, unused -> new PackedMonth()).add(series.get(index), day, count);
                    totals[index][day] += count;
                }
            }
        }
        if (pending.size() == STEP_ENTITIES) {
            write();
        }
    }

    /** Adds the shard's totals, which the empty entity holds. */
    public void finish() {
        add("", (index, day) -> totals[index][day]);
        if (!pending.isEmpty()) {
            write();
        }
    }

    private void write() {
        PackedHashUpdate update = new PackedHashUpdate(KeyNames.sealed(month), writtenNames);
        byte[] none = {};
        pending.forEach(
                (entity, counts) -> update.replace(Resp.utf8(entity), none, counts.packWith(none, update.names)));
        writtenNames = update.names.text();
        if (!new SealMonthScript().run(shards, shard, List.of(update))) {
            throw new IllegalStateException("Shard " + shard + " refused " + month);
        }
        pending.clear();
    }
}
