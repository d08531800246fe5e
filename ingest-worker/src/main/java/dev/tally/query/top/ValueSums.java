package dev.tally.query.top;

import dev.tally.event.Series;
import dev.tally.query.counts.Query;
import dev.tally.query.counts.SumBlock;
import dev.tally.query.question.Timeline;
import dev.tally.store.read.CounterSource;
import dev.tally.support.MemoryBudget;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sums one entity's counts by the value of a field. A sum takes over 100 bytes, so only the first are held. The others are
 * spilled to byte arrays and added up a part at a time.
 */
final class ValueSums implements CounterSource.Visitor {
    static final int COUNT = 0;
    static final int PREVIOUS = 1;

    private static final int MAX_IN_MEMORY = 30_000;
    private static final int SUM_BYTES = 150;
    private static final int PARTS = 64;

    private final String field;
    private final Timeline timeline;
    private final @Nullable Timeline previous;
    private final Map<String, SumBlock> sums = new HashMap<>();
    private final Map<Integer, ByteArrayOutputStream> spilled = new HashMap<>();
    // Addends come in runs of one value.
    private String recent = "";
    private SumBlock recentSum = new SumBlock(2);
    private boolean recentIsHeld = true;

    ValueSums(Query query, String field) {
        this.field = field;
        timeline = query.timeline();
        previous = query.previous();
    }

    @Override
    public void beginEntity(String entity) {}

    @Override
    public void add(Series series, int period, long addend) {
        addValue(series, field, series.valueOf(field), period, addend);
    }

    @Override
    public void addValue(Series series, String breakdown, String value, int period, long addend) {
        if (!value.equals(recent)) {
            endRun();
            beginRun(value);
        }
        if (previous == null || timeline.covers(period)) {
            recentSum.add(COUNT, addend);
        }
        if (previous != null && previous.covers(period)) {
            recentSum.add(PREVIOUS, addend);
        }
    }

    private void beginRun(String value) {
        SumBlock held = sums.get(value);
        recent = value;
        recentSum = held == null ? new SumBlock(2) : held;
        recentIsHeld = held != null || sums.size() < MAX_IN_MEMORY;
        if (held == null && recentIsHeld) {
            MemoryBudget.charge(SUM_BYTES + value.length());
            sums.put(value, recentSum);
        }
    }

    private void endRun() {
        if (recentIsHeld) {
            return;
        }
        recentIsHeld = true;
        if (!(recentSum.exact(COUNT) instanceof Long count && recentSum.exact(PREVIOUS) instanceof Long before)) {
            sums.put(recent, recentSum);
            return;
        }
        DataOutputStream out = new DataOutputStream(spilled.computeIfAbsent(
                Math.floorMod(recent.hashCode(), PARTS), unused -> new ByteArrayOutputStream()));
        try {
            out.writeUTF(recent);
            out.writeLong(count);
            if (previous != null) {
                out.writeLong(before);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // The streams grow by doubling.
        MemoryBudget.charge(out.size() * 3L / 2);
    }

    @Override
    public void endEntity() {
        endRun();
    }

    /** Gives each value once. Call it once. */
    void drain(BiConsumer<String, SumBlock> consumer) {
        spilled.values().forEach(part -> sum(part.toByteArray()).forEach(consumer));
        sums.forEach(consumer);
    }

    private Map<String, SumBlock> sum(byte[] runs) {
        Map<String, SumBlock> part = new HashMap<>();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(runs))) {
            while (in.available() > 0) {
                String value = in.readUTF();
                SumBlock sum =
                        (sums.containsKey(value) ? sums : part).computeIfAbsent(value, unused -> new SumBlock(2));
                sum.add(COUNT, in.readLong());
                sum.add(PREVIOUS, previous == null ? 0 : in.readLong());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return part;
    }
}
