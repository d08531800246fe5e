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
import dev.tally.store.owner.PackedPages;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.CounterSource.Visitor;
import dev.tally.store.read.ShardCounts.HashValues;
import dev.tally.store.read.ShardCounts.Page;
import dev.tally.support.BoundedCache;
import dev.tally.support.MemoryBudget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
        Map<Integer, List<ListReads.Found>> lists = counts.listsByEntity();
        Map<Integer, List<Page>> pages = counts.pages().stream().collect(Collectors.groupingBy(Page::entityIndex));
        for (int index = 0; index < counts.entities().size(); index++) {
            String entity = counts.entities().get(index);
            if (eachApart) {
                visitor.beginEntity(entity);
            }
            for (int hash = 0; hash < hashPeriods.length; hash++) {
                visitHash(counts.hashes().get(hash), hashPeriods[hash], index);
            }
            visitLists(lists.getOrDefault(index, List.of()));
            for (Page page : pages.getOrDefault(index, List.of())) {
                visitPage(
                        page.bytes(),
                        page.hash().names(),
                        firstPeriodOf(page.hash().key().name),
                        page.breakdown());
            }
            if (eachApart) {
                visitor.endEntity();
            }
        }
        MemoryBudget.charge(-bytes);
    }

    private void visitHash(HashValues hash, int period, int entityIndex) {
        for (int owner = 0; owner < hash.breakdowns().size(); owner++) {
            String breakdown = hash.breakdowns().get(owner);
            if (hash.key().live) {
                for (int i = 0; i < hash.series().size(); i++) {
                    addLive(
                            hash.series().get(i).text,
                            breakdown,
                            "",
                            period,
                            Resp.text(hash.value(entityIndex, owner, i)));
                }
                continue;
            }
            byte[] packed = hash.value(entityIndex, owner, 0);
            if (!hash.key().pages) {
                visitMonth(packed, hash.names(), period, breakdown, "");
            } else if (PackedPages.parse(packed).pages() == 0) {
                visitPage(packed, hash.names(), period, breakdown);
            }
        }
    }

    private void visitLists(List<ListReads.Found> parts) {
        if (parts.isEmpty()) {
            return;
        }
        parts.stream()
                .collect(Collectors.groupingBy(part -> part.list().hash()))
                .forEach((hash, ofHash) -> {
                    int period = firstPeriodOf(hash);
                    ListedCounters.forEach(ofHash, (counter, count) -> {
                        String breakdown = counter.owner().breakdown();
                        if (isSelected(breakdown, counter.value())) {
                            addLive(counter.series(), breakdown, counter.value(), period, count);
                        }
                    });
                });
    }

    private void visitPage(byte[] page, SeriesNames names, int firstPeriod, String breakdown) {
        PackedPages.readEntries(page, (key, packed) -> {
            String value = PackedPages.valueIn(key);
            if (isSelected(breakdown, value)) {
                visitMonth(packed, names, firstPeriod, breakdown, value);
            }
        });
    }

    private boolean isSelected(String breakdown, String value) {
        Set<String> values = selection.breakdowns().getOrDefault(breakdown, Set.of());
        return values.isEmpty() || value.isEmpty() || values.contains(value);
    }

    public void visitMonth(byte[] packed, SeriesNames names, int firstPeriod) {
        visitMonth(packed, names, firstPeriod, "", "");
    }

    private void visitMonth(byte[] packed, SeriesNames names, int firstPeriod, String breakdown, String value) {
        PackedMonth.unpack(
                packed, names, (series, slot, count) -> add(series, breakdown, value, firstPeriod + slot, count));
    }

    /** A live minute counts as its day or hour, unless minutes are asked for. */
    public int firstPeriodOf(String hash) {
        int period = KeyNames.firstPeriodOf(periods, hash);
        return selection.isByMinute() ? period : periods.stored(period);
    }

    private void addLive(String series, String breakdown, String value, int period, String count) {
        if (count.isEmpty()) {
            return;
        }
        try {
            for (long addend : LiveValue.addends(count)) {
                add(series, breakdown, value, period, addend);
            }
        } catch (NumberFormatException e) {
            throw new TallyException(
                    "A counter in " + KeyNames.live(periods, period) + " holds a value that is no number", e);
        }
    }

    private void add(String text, String breakdown, String value, int period, long count) {
        if (period < firstPeriod || period > lastPeriod) {
            return;
        }
        // Counts come in runs of one series.
        if (!text.equals(lastText)) {
            lastText = text;
            lastSeries = selected.get(text).orElse(null);
        }
        if (lastSeries == null) {
            return;
        }
        if (breakdown.isEmpty()) {
            visitor.add(lastSeries, period, count);
        } else {
            visitor.addValue(lastSeries, breakdown, value, period, count);
        }
    }

    private Optional<Series> select(String text) {
        return Optional.of(Series.parse(text)).filter(selection::includes);
    }
}
