package dev.tally.store.seal;

import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.shard.Shards;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Collections;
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
    private final List<byte[]> entities = new ArrayList<>();
    private final List<byte[]> packed = new ArrayList<>();
    private final long[][] totals;
    private String writtenNames = "";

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
            entities.add(Resp.utf8(entity));
            packed.add(bytes);
        }
        if (entities.size() == STEP_ENTITIES) {
            write();
        }
    }

    /** Adds the shard's totals, which the empty entity holds. */
    public void finish() {
        add("", (index, day) -> totals[index][day]);
        if (!entities.isEmpty()) {
            write();
        }
    }

    private void write() {
        String sealed = KeyNames.sealed(month);
        List<byte[]> arguments =
                Resp.arguments(shards.layoutText(), sealed, writtenNames, names.text(), entities.size());
        arguments.addAll(entities);
        arguments.addAll(Collections.nCopies(entities.size(), new byte[0]));
        arguments.addAll(packed);
        if (Resp.number(shards.run(shards.call(shard, SealMonthScript.SCRIPT, List.of(sealed), () -> arguments)))
                != 1) {
            throw new IllegalStateException("Shard " + shard + " refused " + month);
        }
        writtenNames = names.text();
        entities.clear();
        packed.clear();
    }
}
