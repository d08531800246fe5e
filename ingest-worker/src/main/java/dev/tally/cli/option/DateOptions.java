package dev.tally.cli.option;

import dev.tally.query.question.RequestedDates;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A range of dates, as a mixin. */
public final class DateOptions {
    @Option(names = "--from", paramLabel = "DATE", description = "The first date. Default: the start of history")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "DATE", description = "The last date, included. Default: the end of history")
    private @Nullable String to;

    @Option(
            names = "--last",
            paramLabel = "SPAN",
            description = "A range that ends now: 30min, 24h, 30d, 4w, 6m, 1y, mtd, ytd or all.")
    private @Nullable String last;

    public RequestedDates dates() {
        return RequestedDates.parse(from, to, last);
    }
}
