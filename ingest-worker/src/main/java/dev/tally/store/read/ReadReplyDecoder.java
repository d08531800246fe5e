package dev.tally.store.read;

import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.fault.TallyException;
import dev.tally.redis.Resp;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.Holes;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LiveValue;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.CounterSource.Visitor;
import dev.tally.store.shard.AnswerMarks;
import dev.tally.support.BoundedCache;
import dev.tally.support.MemoryBudget;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the replies of {@code read-entities.lua} into the addends that a selection asks for. */
public final class ReadReplyDecoder {
    private record Month(int firstPeriod, SeriesNames names, List<?> packed) {}

    private record Live(int period, List<String> series, List<?> counts, Map<Long, List<List<?>>> rareByEntity) {}

    private final Periods periods;
    private final Selection selection;
    private final Visitor visitor;
    private final int firstPeriod;
    private final int lastPeriod;
    private final BoundedCache<String, Optional<Series>> selected = new BoundedCache<>(this::select);
    private String lastText = "";
    private @Nullable Series lastSeries;

    public ReadReplyDecoder(Periods periods, Selection selection, Visitor visitor) {
        this.periods = periods;
        this.selection = selection;
        this.visitor = visitor;
        firstPeriod = periods.first(selection.from());
        lastPeriod = periods.last(selection.to());
    }

    /** How many of the entities asked for the reply covers. */
    static int entitiesIn(List<?> reply) {
        return (int) Resp.number(reply.get(0));
    }

    static Coverage coverageOf(List<?> reply) {
        long asOf = Resp.number(reply.get(3));
        return AnswerMarks.addTo(
                new Coverage(
                        asOf == 0 ? null : Instant.ofEpochMilli(asOf),
                        Holes.parse(Resp.text(reply.get(4))),
                        KeyNames.floor(Resp.number(reply.get(5))),
                        Resp.number(reply.get(6))),
                Resp.list(reply.get(9)));
    }

    static Map<Partition, Long> offsetsOf(List<?> reply) {
        Map<Partition, Long> offsets = new HashMap<>();
        Resp.hash(reply.get(7)).forEach((name, offset) -> offsets.put(Partition.parse(name), Long.parseLong(offset)));
        return offsets;
    }

    /** With null for the entities, the counts go to one that the visitor has already begun. */
    void visit(List<?> reply, @Nullable List<String> entities) {
        long replyBytes = heapBytes(reply);
        MemoryBudget.charge(replyBytes);
        List<Month> months = months(Resp.list(reply.get(1)));
        List<Live> lives = Resp.list(reply.get(2)).stream().map(this::live).toList();
        for (int index = 0; index < entitiesIn(reply); index++) {
            if (entities != null) {
                visitor.beginEntity(entities.get(index));
            }
            for (Month month : months) {
                visitMonth(Resp.bytes(month.packed().get(1 + index)), month.names(), month.firstPeriod());
            }
            for (Live live : lives) {
                visitLive(live, index);
            }
            if (entities != null) {
                visitor.endEntity();
            }
        }
        MemoryBudget.charge(-replyBytes);
    }

    private static long heapBytes(@Nullable Object reply) {
        long bytes = reply instanceof byte[] text ? text.length : 0;
        if (reply instanceof List<?> parts) {
            for (Object part : parts) {
                bytes += heapBytes(part);
            }
        }
        return bytes;
    }

    public void visitMonth(byte[] packed, SeriesNames names, int firstPeriod) {
        PackedMonth.unpack(packed, names, (series, slot, count) -> add(series, firstPeriod + slot, count));
    }

    public int firstPeriodOf(String sealedName) {
        return periods.first(KeyNames.monthOf(sealedName).atDay(1));
    }

    private void visitLive(Live live, int index) {
        int width = live.series().size();
        for (int i = 0; i < width; i++) {
            Object count = live.counts().get(index * width + i);
            if (count != null) {
                addLive(live.series().get(i), live.period(), Resp.text(count));
            }
        }
        for (List<?> rare : live.rareByEntity().getOrDefault((long) index, List.of())) {
            String[] lines = Resp.text(rare.get(1)).split("\n", -1);
            for (int i = 0; i + 1 < lines.length; i += 2) {
                addLive(lines[i], live.period(), lines[i + 1]);
            }
        }
    }

    private List<Month> months(List<?> replies) {
        List<Month> months = new ArrayList<>(replies.size());
        for (Object reply : replies) {
            List<?> values = Resp.list(reply);
            months.add(new Month(
                    firstPeriodOf(Resp.text(values.get(values.size() - 1))),
                    values.get(0) == null
                            ? months.get(months.size() - 1).names()
                            : new SeriesNames(Resp.text(values.get(0))),
                    values));
        }
        return months;
    }

    private Live live(Object reply) {
        List<?> parts = Resp.list(reply);
        Map<Long, List<List<?>>> rareByEntity = new HashMap<>();
        for (Object found : Resp.list(parts.get(3))) {
            List<?> rare = Resp.list(found);
            rareByEntity
                    .computeIfAbsent(Resp.number(rare.get(0)), unused -> new ArrayList<>())
                    .add(rare);
        }
        return new Live(
                KeyNames.periodOf(periods, Resp.text(parts.get(0))),
                Resp.list(parts.get(1)).stream().map(Resp::text).toList(),
                Resp.list(parts.get(2)),
                rareByEntity);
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
