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
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Notes when counts lack a split field that the question names, or may hide one of its values, as "other". */
final class MissingSplitTracker implements Visitor {
    /** The counts that lack one field, or were made while it lacked some values. */
    private static final class Occurrences {
        /** From the first period of the range. */
        final BitSet periods = new BitSet();

        @Nullable
        Series example;
    }

    /** With no values, the field itself is lacking. */
    private record MissingSplit(String field, Set<String> values) {}

    private record Check(Occurrences occurrences, int lastPeriod) {}

    private record SeriesPlan(boolean wanted, List<Check> checks) {}

    private final SplitSelection splits;
    private final int firstPeriod;
    private final Visitor next;
    private final Periods periods;
    private final Set<String> fields = new TreeSet<>();
    private final Map<MissingSplit, Occurrences> occurrencesBySplit =
            new TreeMap<>(Comparator.comparing(MissingSplit::toString));
    private final BoundedCache<Series, SeriesPlan> plans = new BoundedCache<>(this::planFor);
    private final BoundedCache<Series, SeriesPlan> valuePlans = new BoundedCache<>(this::planForValues);
    // Addends come in runs of one series.
    private @Nullable Series recent;
    private boolean recentIsOfValues;
    private SeriesPlan plan = new SeriesPlan(false, List.of());

    private MissingSplitTracker(SplitSelection splits, Timeline whole, Visitor next) {
        this.splits = splits;
        this.next = next;
        periods = whole.periods();
        firstPeriod = whole.covered().first();
        fields.addAll(splits.by());
        fields.addAll(splits.where().keySet());
    }

    /** A question that names no field is read without a tracker. */
    static Coverage read(Query query, Visitor visitor, Function<Visitor, Coverage> reading) {
        if (query.splits().isEmpty()) {
            return reading.apply(visitor);
        }
        MissingSplitTracker tracker = new MissingSplitTracker(query.splits(), query.whole(), visitor);
        SplitSelection.BreakdownField breakdown = query.splits().breakdown();
        return reading.apply(breakdown == null ? tracker : new BreakdownRemainder(breakdown.kinds(), tracker))
                .with(tracker.found());
    }

    @Override
    public void beginEntity(String entity) {
        next.beginEntity(entity);
    }

    @Override
    public void add(Series series, int period, long addend) {
        if (track(series, false, period, addend)) {
            next.add(series, period, addend);
        }
    }

    @Override
    public void addValue(Series series, String field, String value, int period, long addend) {
        if (track(series, true, period, addend)) {
            next.addValue(series, field, value, period, addend);
        }
    }

    /** Returns whether the question wants the count. */
    private boolean track(Series series, boolean ofValues, int period, long addend) {
        if (!series.equals(recent) || ofValues != recentIsOfValues) {
            recent = series;
            recentIsOfValues = ofValues;
            plan = (ofValues ? valuePlans : plans).get(series);
        }
        if (addend != 0 && !plan.checks().isEmpty()) {
            for (Check check : plan.checks()) {
                if (periods.stored(period) <= check.lastPeriod()) {
                    Occurrences occurrences = check.occurrences();
                    occurrences.periods.set(period - firstPeriod);
                    if (occurrences.example == null) {
                        occurrences.example = series;
                    }
                }
            }
        }
        return plan.wanted();
    }

    /** Only wanted values are read, so any one of them stands for all. */
    private SeriesPlan planForValues(Series series) {
        String field = Objects.requireNonNull(splits.breakdown()).name();
        return planFor(series.inBreakdown(
                field,
                splits.where()
                        .getOrDefault(field, Set.of(Series.OTHER))
                        .iterator()
                        .next()));
    }

    private SeriesPlan planFor(Series series) {
        Map<String, String> splitValues = series.values();
        List<Check> checks = new ArrayList<>();
        for (String field : fields) {
            if (!splitValues.containsKey(field)) {
                checks.add(new Check(occurrences(field, Set.of()), Integer.MAX_VALUE));
            }
        }
        for (SplitSelection.Unlisted each : splits.unlisted()) {
            if (each.kind().equals(series.kind()) && Series.OTHER.equals(splitValues.get(each.field()))) {
                checks.add(new Check(occurrences(each.field(), each.values()), lastPeriod(each.until())));
            }
        }
        boolean wanted = splits.where().entrySet().stream()
                .allMatch(values -> values.getValue().contains(series.valueOf(values.getKey())));
        return new SeriesPlan(wanted, checks);
    }

    private Occurrences occurrences(String field, Set<String> values) {
        return occurrencesBySplit.computeIfAbsent(new MissingSplit(field, values), unused -> new Occurrences());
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
        occurrencesBySplit.forEach((missing, occurrences) -> {
            if (occurrences.example != null) {
                found.add(new Coverage.Unsplit(
                        missing.field(),
                        missing.values(),
                        occurrences.example,
                        occurrences.periods.stream()
                                .mapToObj(i -> firstPeriod + i)
                                .toList()));
            }
        });
        return found;
    }
}
