package dev.tally.cli.option;

import dev.tally.query.counts.Query;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A question's range and the zone of its days, as a mixin. */
public final class RangeOptions {
    @Mixin
    private DateOptions span = new DateOptions();

    @Option(
            names = "--in-zone",
            paramLabel = "ZONE",
            description = "Days as they fall in this zone. Default: the store's")
    private @Nullable String zone;

    /** Takes the value of {@code --compare-to}. */
    public RequestedDates dates(@Nullable String compareTo) {
        return span.dates().with(zone, compareTo);
    }

    /** A total does not list its days, and over HTTP the default is another. */
    public static void explainDefault(Query.Filter filter, PrintWriter err) {
        if (filter.step() == Granularity.TOTAL && filter.dates().isEmpty()) {
            err.println("tally: no range was given, so this covers all history");
        }
    }
}
