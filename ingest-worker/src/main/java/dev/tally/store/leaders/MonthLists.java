package dev.tally.store.leaders;

import dev.tally.event.Periods;
import dev.tally.fault.TallyException;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Ranks the entities of packed months: a list for each series and day, and one for each series' sum over the days. */
final class MonthLists implements PackedMonth.Visitor {
    /** Stands for the sum, where a day of the month would. */
    static final int SUM = 0;

    private static final int DAYS = 32;

    interface Visitor {
        void visit(String series, int day, LeaderList list);
    }

    private static final class SeriesLists {
        final @Nullable LeaderList[] lists = new LeaderList[DAYS];
        final long[] counts = new long[DAYS];
        /** A bit for each day on which the present entity has a count. */
        int days;
    }

    private final int depth;
    private final IntPredicate summedDays;
    private final IntPredicate listedDays;
    private final int slotsPerDay;
    private final Map<String, SeriesLists> bySeries = new LinkedHashMap<>();
    private final List<SeriesLists> ofEntity = new ArrayList<>();

    // Counts come in runs of one series.
    private String recentSeries = "";
    private SeriesLists recent = new SeriesLists();

    MonthLists(Periods periods, YearMonth month, int depth, IntPredicate summedDays, IntPredicate listedDays) {
        this.depth = depth;
        this.summedDays = summedDays;
        this.listedDays = listedDays;
        slotsPerDay = periods.first(month.atDay(2)) - periods.first(month.atDay(1));
    }

    /** Takes fields and values in turn. False if the lists cannot be completed. */
    boolean addPage(List<?> page, SeriesNames names) {
        try {
            for (int i = 0; i < page.size() && !hasTooManySeries(); i += 2) {
                if (!HashFields.isSeriesNames(Resp.bytes(page.get(i)))) {
                    add(Resp.text(page.get(i)), Resp.bytes(page.get(i + 1)), names);
                }
            }
            return !hasTooManySeries();
        } catch (TallyException e) {
            // A series was named after these names were read, or a value is damaged, which readers report.
            return false;
        }
    }

    void add(String entity, byte[] packed, SeriesNames names) {
        if (entity.equals(HashFields.TOTAL)) {
            return;
        }
        PackedMonth.unpack(packed, names, this);
        for (SeriesLists series : ofEntity) {
            for (; series.days != 0; series.days &= series.days - 1) {
                int day = Integer.numberOfTrailingZeros(series.days);
                list(series, day).offer(entity, series.counts[day]);
                series.counts[day] = 0;
            }
        }
        ofEntity.clear();
    }

    @Override
    public void add(String series, int slot, long count) {
        int day = 1 + slot / slotsPerDay;
        if (!summedDays.test(day)) {
            return;
        }
        if (!series.equals(recentSeries)) {
            if (hasTooManySeries()) {
                return;
            }
            recentSeries = series;
            recent = bySeries.computeIfAbsent(series, unused -> new SeriesLists());
        }
        if (recent.days == 0) {
            ofEntity.add(recent);
        }
        addTo(SUM, count);
        if (listedDays.test(day)) {
            addTo(day, count);
        }
    }

    private void addTo(int day, long count) {
        recent.days |= 1 << day;
        try {
            recent.counts[day] = Math.addExact(recent.counts[day], count);
        } catch (ArithmeticException overflow) {
            list(recent, day).widen(Long.MIN_VALUE, Long.MAX_VALUE);
        }
    }

    private LeaderList list(SeriesLists series, int day) {
        LeaderList list = series.lists[day];
        if (list == null) {
            list = new LeaderList(day == SUM ? LeaderLimits.MONTH_DEPTHS * depth : depth);
            series.lists[day] = list;
        }
        return list;
    }

    /** If so, the lists lack some counts. */
    boolean hasTooManySeries() {
        return bySeries.size() >= LeaderLimits.MAX_SERIES;
    }

    void forEach(Visitor visitor) {
        bySeries.forEach((name, series) -> {
            for (int day = 0; day < DAYS; day++) {
                LeaderList list = series.lists[day];
                if (list != null) {
                    visitor.visit(name, day, list);
                }
            }
        });
    }
}
