package dev.tally.cli.option;

import dev.tally.query.counts.Query;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Which counters to read, as a mixin. */
public final class FilterOptions {
    static final class Steps implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(Granularity.values()).map(Granularity::label).iterator();
        }
    }

    @Mixin
    private RangeOptions span = new RangeOptions();

    @Option(
            names = "--step",
            paramLabel = "STEP",
            completionCandidates = Steps.class,
            description =
                    "minute, hour, day, week, month, year or total. Default: day, or the minutes or hours of --last")
    private @Nullable String step;

    @Option(names = "--event", paramLabel = "NAME", description = "Only this event. May be repeated.")
    private List<String> events = new ArrayList<>();

    @Option(names = "--kind", paramLabel = "NAME", description = "Only this kind of entity.")
    private @Nullable String kind;

    @Mixin
    private SplitOptions splits = new SplitOptions();

    @Mixin
    private PartialOption partial = new PartialOption();

    public boolean hasStep() {
        return step != null;
    }

    /** Takes the value of {@code --compare-to}, or null for no comparison. */
    public Query.Filter filter(@Nullable String compareTo) {
        RequestedDates dates = span.dates(compareTo);
        boolean compare = compareTo != null;
        Granularity usual = compare ? Granularity.TOTAL : dates.usualStep();
        return new Query.Filter(
                kind,
                events,
                splits.splits(),
                dates,
                step == null ? usual : Granularity.parse(step),
                compare,
                partial.isGiven());
    }
}
