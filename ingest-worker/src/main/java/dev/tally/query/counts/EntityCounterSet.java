package dev.tally.query.counts;

import dev.tally.event.Series;
import dev.tally.query.question.BadParameterException;
import dev.tally.support.HeapBudget;
import dev.tally.support.MemoryBudget;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The counters of one entity or sum. A counter takes most of a KB, so only the first are held. The addends of further
 * ones, as in a flood of junk names, are spilled to byte arrays and summed a part at a time.
 */
final class EntityCounterSet {
    static final int MAX_IN_MEMORY = 2_000;

    private static final int PARTS = 256;
    private static final int COUNTER_BYTES = 1024;
    /** So many names also fill the caches of whatever reads them. */
    private static final int FULL_CACHE_BYTES = 3 << 20;

    private final Map<Series, SeriesCounts> counters = new HashMap<>();
    private @Nullable Map<Integer, ByteArrayOutputStream> spilled;
    private long spilledBytes;
    private long charged;

    /** Null if there is no room for it: its addends are then to be spilled. */
    @Nullable
    SeriesCounts of(Series series) {
        SeriesCounts counter = counters.get(series);
        if (counter == null && counters.size() < MAX_IN_MEMORY) {
            charge(COUNTER_BYTES);
            counter = new SeriesCounts(series);
            counters.put(series, counter);
        }
        return counter;
    }

    private void charge(long bytes) {
        MemoryBudget.charge(bytes);
        charged += bytes;
    }

    void add(SeriesCounts counter) {
        Series series = counter.series();
        SeriesCounts sum = of(series);
        if (sum != null) {
            sum.add(counter);
        } else if (counter.current().fitsLongs() && counter.previous().fitsLongs()) {
            counter.current().forEachNonZero((count, key) -> spill(series, false, key, count.longValue()));
            counter.previous().forEachNonZero((count, key) -> spill(series, true, key, count.longValue()));
        } else {
            counters.computeIfAbsent(series, SeriesCounts::new).add(counter);
        }
    }

    void spill(Series series, boolean previous, int key, long addend) {
        if (spilledBytes > HeapBudget.OVERFLOW_COUNTERS) {
            throw new BadParameterException(
                    "event", "is needed, as this process has too little memory to sum so many event names");
        }
        if (spilled == null) {
            charge(FULL_CACHE_BYTES);
            spilled = new HashMap<>();
        }
        DataOutputStream out = new DataOutputStream(spilled.computeIfAbsent(
                Math.floorMod(series.hashCode(), PARTS), unused -> new ByteArrayOutputStream()));
        try {
            out.writeUTF(series.text());
            out.writeBoolean(previous);
            out.writeInt(key);
            out.writeLong(addend);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        spilledBytes += out.size();
        // The streams grow by doubling.
        charge(out.size() * 3L / 2);
    }

    /** Gives each counter once, in at least one part. Call it once. */
    void drain(Consumer<Collection<SeriesCounts>> consumer) {
        if (spilled != null) {
            spilled.values().forEach(part -> consumer.accept(sum(part.toByteArray())));
        }
        charge(-charged);
        consumer.accept(counters.values());
    }

    private Collection<SeriesCounts> sum(byte[] addends) {
        Map<Series, SeriesCounts> part = new HashMap<>();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(addends))) {
            while (in.available() > 0) {
                Series series = Series.parse(in.readUTF());
                SeriesCounts counter =
                        (counters.containsKey(series) ? counters : part).computeIfAbsent(series, SeriesCounts::new);
                (in.readBoolean() ? counter.previous() : counter.current()).add(in.readInt(), in.readLong());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return part.values();
    }
}
