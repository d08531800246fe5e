package dev.tally.cli;

import dev.tally.query.Query;
import dev.tally.query.Step;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Which counters to read, as a mixin. */
final class FilterOptions {
    static final class Steps implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(Step.values()).map(Step::label).iterator();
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

    boolean hasStep() {
        return step != null;
    }

    Query.Filter filter(boolean compare) {
        Step usual = compare ? Step.TOTAL : Step.DAY;
        return new Query.Filter(
                kind,
                events,
                splits.splits(),
                span.dates(),
                step == null ? usual : Step.parse(step),
                compare,
                partial.isGiven());
    }
}
