package dev.tally.store.read;

import dev.tally.event.PeriodRange;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.fault.TallyException;
import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LiveValue;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.CounterSource.Visitor;
import dev.tally.store.read.ShardCounts.HashValues;
import dev.tally.store.read.ShardCounts.RarePage;
import dev.tally.support.BoundedCache;
import dev.tally.support.MemoryBudget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns packed months and live values into the addends that a selection asks for. */
public final class AddendDecoder {
    private final Periods periods;
    private final Selection selection;
    private final Visitor visitor;
    private final int firstPeriod;
    private final int lastPeriod;
    private final BoundedCache<String, Optional<Series>> selected = new BoundedCache<>(this::select);
    private String lastText = "";
    private @Nullable Series lastSeries;

    public AddendDecoder(Periods periods, Selection selection, Visitor visitor) {
        this.periods = periods;
        this.selection = selection;
        this.visitor = visitor;
        PeriodRange some = selection.periods();
        firstPeriod = some != null ? some.first() : periods.first(selection.from());
        lastPeriod = some != null ? some.last() : periods.last(selection.to());
    }

    /** Unless each entity is visited apart, the counts go to one that the visitor has already begun. */
    void visit(ShardCounts counts, boolean eachApart) {
        if (visitor instanceof OffsetVisitor offsetVisitor) {
            offsetVisitor.at(counts.shard(), counts.offsets());
        }
        long bytes = counts.heapBytes();
        MemoryBudget.charge(bytes);
        int[] hashPeriods = counts.hashes().stream()
                .map(HashValues::key)
                .mapToInt(key -> firstPeriodOf(key.name))
                .toArray();
        Map<String, List<RarePage>> rarePages =
                counts.rarePages().stream().collect(Collectors.groupingBy(RarePage::entity));
        for (int index = 0; index < counts.entities().size(); index++) {
            String entity = counts.entities().get(index);
            if (eachApart) {
                visitor.beginEntity(entity);
            }
            for (int hash = 0; hash < hashPeriods.length; hash++) {
                visitHash(counts.hashes().get(hash), hashPeriods[hash], index);
            }
            rarePages.getOrDefault(entity, List.of()).forEach(this::visitRarePage);
            if (eachApart) {
                visitor.endEntity();
            }
        }
        MemoryBudget.charge(-bytes);
    }

    private void visitHash(HashValues hash, int period, int entityIndex) {
        if (!hash.key().live) {
            visitMonth(Resp.bytes(hash.values().get(entityIndex)), hash.names(), period);
        }
        int width = hash.series().size();
        for (int i = 0; i < width; i++) {
            addLive(hash.series().get(i).text, period, Resp.text(hash.values().get(entityIndex * width + i)));
        }
    }

    private void visitRarePage(RarePage page) {
        int period = firstPeriodOf(page.hash());
        String[] lines = page.lines().split("\n", -1);
        for (int i = 0; i + 1 < lines.length; i += 2) {
            addLive(lines[i], period, lines[i + 1]);
        }
    }

    public void visitMonth(byte[] packed, SeriesNames names, int firstPeriod) {
        PackedMonth.unpack(packed, names, (series, slot, count) -> add(series, firstPeriod + slot, count));
    }

    /** A live minute counts as its day or hour, unless minutes are asked for. */
    public int firstPeriodOf(String hash) {
        int period = KeyNames.firstPeriodOf(periods, hash);
        return selection.isByMinute() ? period : periods.stored(period);
    }

    private void addLive(String series, int period, String count) {
        if (count.isEmpty()) {
            return;
        }
        try {
            for (long addend : LiveValue.addends(count)) {
                add(series, period, addend);
            }
        } catch (NumberFormatException e) {
            throw new TallyException(
                    "A counter in " + KeyNames.live(periods, period) + " holds a value that is no number", e);
        }
    }

    private void add(String text, int period, long count) {
        if (period < firstPeriod || period > lastPeriod) {
            return;
        }
        // Counts come in runs of one series.
        if (!text.equals(lastText)) {
            lastText = text;
            lastSeries = selected.get(text).orElse(null);
        }
        if (lastSeries != null) {
            visitor.add(lastSeries, period, count);
        }
    }

    private Optional<Series> select(String text) {
        return Optional.of(Series.parse(text)).filter(selection::includes);
    }
}
