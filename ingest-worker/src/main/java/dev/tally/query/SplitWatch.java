package dev.tally.query;

import dev.tally.event.Series;
import dev.tally.store.CounterSource.Visitor;
import dev.tally.store.Coverage;
import dev.tally.support.Memo;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Notes when counts lack a split field that the question names, and takes them as "other". */
final class SplitWatch implements Visitor {
    /** The counts that lack one field. */
    private static final class Lack {
        /** From the first period of the range. */
        final BitSet periods = new BitSet();

        @Nullable
        Series example;
    }

    private record Verdict(boolean wanted, List<Lack> lacks) {}

    private final Splits splits;
    private final int firstPeriod;
    private final Visitor next;
    private final Map<String, Lack> byField = new TreeMap<>();
    private final Memo<Series, Verdict> verdicts = new Memo<>(this::judge);
    // Addends come in runs of one series.
    private @Nullable Series recent;
    private Verdict verdict = new Verdict(false, List.of());

    private SplitWatch(Splits splits, Timeline whole, Visitor next) {
        this.splits = splits;
        this.next = next;
        firstPeriod = whole.periods().first(whole.range().from());
        Set<String> fields = new TreeSet<>(splits.by());
        fields.addAll(splits.where().keySet());
        fields.forEach(field -> byField.put(field, new Lack()));
    }

    /** A question that names no field is read without a watch. */
    static Coverage read(Query query, Visitor visitor, Function<Visitor, Coverage> reading) {
        if (query.splits().isEmpty()) {
            return reading.apply(visitor);
        }
        SplitWatch watch = new SplitWatch(query.splits(), query.whole(), visitor);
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
            for (Lack lack : verdict.lacks()) {
                lack.periods.set(period - firstPeriod);
                if (lack.example == null) {
                    lack.example = series;
                }
            }
        }
        if (verdict.wanted()) {
            next.add(series, period, addend);
        }
    }

    private Verdict judge(Series series) {
        Map<String, Lack> lacking = new HashMap<>(byField);
        lacking.keySet().removeAll(series.values().keySet());
        boolean wanted = splits.where().entrySet().stream()
                .allMatch(values -> values.getValue().contains(series.valueOf(values.getKey())));
        return new Verdict(wanted, List.copyOf(lacking.values()));
    }

    @Override
    public void endEntity() {
        next.endEntity();
    }

    private List<Coverage.Unsplit> found() {
        List<Coverage.Unsplit> found = new ArrayList<>();
        byField.forEach((field, lack) -> {
            if (lack.example != null) {
                found.add(new Coverage.Unsplit(
                        field,
                        lack.example,
                        lack.periods.stream().mapToObj(i -> firstPeriod + i).toList()));
            }
        });
        return found;
    }
}
