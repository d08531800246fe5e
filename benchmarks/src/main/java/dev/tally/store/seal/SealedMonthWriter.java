package dev.tally.store.seal;

import dev.tally.redis.Resp;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.shard.Shards;
import java.time.YearMonth;
import java.util.List;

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
    private final SeriesNames names = new SeriesNames("");

    private final long[][] totals;
    private String writtenNames = "";
    private SealMonthScript script = new SealMonthScript();
    private int entities;

    public SealedMonthWriter(Shards shards, int shard, YearMonth month, List<String> series) {
        this.shards = shards;
        this.shard = shard;
        this.month = month;
        this.series = series;
        totals = new long[series.size()][month.lengthOfMonth()];
    }

    public void add(String entity, Counts counts) {
        PackedMonth entityMonth = new PackedMonth();
        for (int index = 0; index < totals.length; index++) {
            for (int day = 0; day < totals[index].length; day++) {
                long count = counts.of(index, day);
                if (count != 0) {
                    entityMonth.add(series.get(index), day, count);
                    totals[index][day] += count;
                }
            }
        }
        byte[] bytes = entityMonth.packWith(new byte[0], names);
        if (bytes.length > 0) {
            script.replacePacked(Resp.utf8(entity), new byte[0], bytes);
            entities++;
        }
        if (entities == STEP_ENTITIES) {
            write();
        }
    }

    /** Adds the shard's totals, which the empty entity holds. */
    public void finish() {
        add("", (index, day) -> totals[index][day]);
        if (entities > 0) {
            write();
        }
    }

    private void write() {
        if (!script.run(shards, shard, month, writtenNames, names.text())) {
            throw new IllegalStateException("Shard " + shard + " refused " + month);
        }
        writtenNames = names.text();
        script = new SealMonthScript();
        entities = 0;
    }
}
