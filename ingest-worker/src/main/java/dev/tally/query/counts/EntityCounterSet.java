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
 * ones, as in a flood of junk names, are set aside as bytes and summed a part at a time.
 */
final class EntityCounterSet {
    static final int MAX_HELD = 2_000;

    private static final int PARTS = 256;
    private static final int HELD_BYTES = 1024;
    /** So many names also fill the memos of whatever reads them. */
    private static final int FULL_MEMO_BYTES = 3 << 20;

    private final Map<Series, SeriesCounts> held = new HashMap<>();
    private @Nullable Map<Integer, ByteArrayOutputStream> aside;
    private long bytesAside;
    private long charged;

    /** Null if there is no room for it: its addends are then to be set aside. */
    @Nullable
    SeriesCounts of(Series series) {
        SeriesCounts counter = held.get(series);
        if (counter == null && held.size() < MAX_HELD) {
            charge(HELD_BYTES);
            counter = new SeriesCounts(series);
            held.put(series, counter);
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
            counter.current().forEachNonZero((count, key) -> setAside(series, false, key, count.longValue()));
            counter.previous().forEachNonZero((count, key) -> setAside(series, true, key, count.longValue()));
        } else {
            held.computeIfAbsent(series, SeriesCounts::new).add(counter);
        }
    }

    void setAside(Series series, boolean previous, int key, long addend) {
        if (bytesAside > HeapBudget.OVERFLOW_COUNTERS) {
            throw new BadParameterException(
                    "event", "is needed, as this process has too little memory to sum so many event names");
        }
        if (aside == null) {
            charge(FULL_MEMO_BYTES);
            aside = new HashMap<>();
        }
        DataOutputStream out = new DataOutputStream(
                aside.computeIfAbsent(Math.floorMod(series.hashCode(), PARTS), unused -> new ByteArrayOutputStream()));
        try {
            out.writeUTF(series.text());
            out.writeBoolean(previous);
            out.writeInt(key);
            out.writeLong(addend);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        bytesAside += out.size();
        // The streams grow by doubling.
        charge(out.size() * 3L / 2);
    }

    /** Gives each counter once, in at least one part. Call it once. */
    void drain(Consumer<Collection<SeriesCounts>> next) {
        if (aside != null) {
            aside.values().forEach(part -> next.accept(sum(part.toByteArray())));
        }
        charge(-charged);
        next.accept(held.values());
    }

    private Collection<SeriesCounts> sum(byte[] addends) {
        Map<Series, SeriesCounts> part = new HashMap<>();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(addends))) {
            while (in.available() > 0) {
                Series series = Series.parse(in.readUTF());
                SeriesCounts counter =
                        (held.containsKey(series) ? held : part).computeIfAbsent(series, SeriesCounts::new);
                (in.readBoolean() ? counter.previous() : counter.current()).add(in.readInt(), in.readLong());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return part.values();
    }
}
