package dev.tally.cli;

import dev.tally.query.Query;
import dev.tally.query.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Which counters to read, as a mixin. */
final class FilterOptions {
    @Mixin
    private DateOptions span = new DateOptions();

    @Option(names = "--step", paramLabel = "STEP", description = "hour, day, week, month, year or total. Default: day")
    private @Nullable String step;

    @Option(names = "--event", paramLabel = "NAME", description = "Only this event. May be repeated.")
    private List<String> events = new ArrayList<>();

    @Option(names = "--kind", paramLabel = "NAME", description = "Only this kind of entity.")
    private @Nullable String kind;

    @Mixin
    private SplitOptions splits = new SplitOptions();

    boolean hasStep() {
        return step != null;
    }

    Query.Filter filter(boolean compare) {
        Step usual = compare ? Step.TOTAL : Step.DAY;
        return new Query.Filter(
                kind, events, splits.splits(), span.dates(), step == null ? usual : Step.parse(step), compare);
    }
}
