package dev.tally.query.counts;

import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.query.question.SplitSelection;
import dev.tally.query.question.Timeline;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource.Visitor;
import dev.tally.support.BoundedCache;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Notes when counts lack a split field that the question names, or may hide one of its values, as "other". */
final class MissingSplitTracker implements Visitor {
    /** The counts that lack one field, or were made while it lacked some values. */
    private static final class Lack {
        /** From the first period of the range. */
        final BitSet periods = new BitSet();

        @Nullable
        Series example;
    }

    /** With no values, the field itself is lacking. */
    private record Lacking(String field, Set<String> values) {}

    private record Watch(Lack lack, int lastPeriod) {}

    private record Verdict(boolean wanted, List<Watch> watches) {}

    private final SplitSelection splits;
    private final int firstPeriod;
    private final Visitor next;
    private final Periods periods;
    private final Set<String> fields = new TreeSet<>();
    private final Map<Lacking, Lack> lacks = new TreeMap<>(Comparator.comparing(Lacking::toString));
    private final BoundedCache<Series, Verdict> verdicts = new BoundedCache<>(this::judge);
    // Addends come in runs of one series.
    private @Nullable Series recent;
    private Verdict verdict = new Verdict(false, List.of());

    private MissingSplitTracker(SplitSelection splits, Timeline whole, Visitor next) {
        this.splits = splits;
        this.next = next;
        periods = whole.periods();
        firstPeriod = periods.first(whole.range().from());
        fields.addAll(splits.by());
        fields.addAll(splits.where().keySet());
    }

    /** A question that names no field is read without a watch. */
    static Coverage read(Query query, Visitor visitor, Function<Visitor, Coverage> reading) {
        if (query.splits().isEmpty()) {
            return reading.apply(visitor);
        }
        MissingSplitTracker watch = new MissingSplitTracker(query.splits(), query.whole(), visitor);
        return reading.apply(watch).with(watch.found());
    }

    @Override
    public void beginEntity(String entity) {
        next.beginEntity(entity);
    }

    @Override
    public void add(Series series, int period, long addend) {
        if (!series.equals(recent)) {
            recent = series;
            verdict = verdicts.get(series);
        }
        if (addend != 0) {
            for (Watch watch : verdict.watches()) {
                if (period <= watch.lastPeriod()) {
                    Lack lack = watch.lack();
                    lack.periods.set(period - firstPeriod);
                    if (lack.example == null) {
                        lack.example = series;
                    }
                }
            }
        }
        if (verdict.wanted()) {
            next.add(series, period, addend);
        }
    }

    private Verdict judge(Series series) {
        Map<String, String> held = series.values();
        List<Watch> watches = new ArrayList<>();
        for (String field : fields) {
            if (!held.containsKey(field)) {
                watches.add(new Watch(lack(field, Set.of()), Integer.MAX_VALUE));
            }
        }
        for (SplitSelection.Unlisted each : splits.unlisted()) {
            if (each.kind().equals(series.kind()) && Series.OTHER.equals(held.get(each.field()))) {
                watches.add(new Watch(lack(each.field(), each.values()), lastPeriod(each.until())));
            }
        }
        boolean wanted = splits.where().entrySet().stream()
                .allMatch(values -> values.getValue().contains(series.valueOf(values.getKey())));
        return new Verdict(wanted, watches);
    }

    private Lack lack(String field, Set<String> values) {
        return lacks.computeIfAbsent(new Lacking(field, values), unused -> new Lack());
    }

    private int lastPeriod(@Nullable Instant until) {
        return until == null ? Integer.MAX_VALUE : periods.last(LocalDate.ofInstant(until, periods.zone()));
    }

    @Override
    public void endEntity() {
        next.endEntity();
    }

    private List<Coverage.Unsplit> found() {
        List<Coverage.Unsplit> found = new ArrayList<>();
        lacks.forEach((lacking, lack) -> {
            if (lack.example != null) {
                found.add(new Coverage.Unsplit(
                        lacking.field(),
                        lacking.values(),
                        lack.example,
                        lack.periods.stream().mapToObj(i -> firstPeriod + i).toList()));
            }
        });
        return found;
    }
}
