package dev.tally.cli.option;

import dev.tally.query.counts.Query;
import dev.tally.query.question.Granularity;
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
    private DateOptions span = new DateOptions();

    @Option(
            names = "--step",
            paramLabel = "STEP",
            completionCandidates = Steps.class,
            description = "hour, day, week, month, year or total. Default: day")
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

    public Query.Filter filter(boolean compare) {
        Granularity usual = compare ? Granularity.TOTAL : Granularity.DAY;
        return new Query.Filter(
                kind,
                events,
                splits.splits(),
                span.dates(),
                step == null ? usual : Granularity.parse(step),
                compare,
                partial.isGiven());
    }
}
