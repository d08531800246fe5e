package dev.tally.cli;

import dev.tally.query.Dates;
import dev.tally.query.Query;
import dev.tally.query.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which counters to read, as a mixin. */
final class FilterOptions {
    @Option(names = "--from", paramLabel = "DATE", description = "The first date. Default: the start of history")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "DATE", description = "The last date, included. Default: the end of history")
    private @Nullable String to;

    @Option(names = "--last", paramLabel = "SPAN", description = "A range that ends today: 30d, 4w, 6m or 1y.")
    private @Nullable String last;

    @Option(names = "--step", paramLabel = "STEP", description = "hour, day, week, month, year or total. Default: day")
    private @Nullable String step;

    @Option(names = "--event", paramLabel = "NAME", description = "Only this event. May be repeated.")
    private List<String> events = new ArrayList<>();

    @Option(names = "--kind", paramLabel = "NAME", description = "Only this kind of entity.")
    private @Nullable String kind;

    Query.Filter filter(boolean compare) {
        Step usual = compare ? Step.TOTAL : Step.DAY;
        return new Query.Filter(
                kind, events, Dates.parse(from, to, last), step == null ? usual : Step.parse(step), compare);
    }
}
