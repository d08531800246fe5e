package dev.tally.cli.command;

import dev.tally.cli.option.FilterOptions;
import dev.tally.cli.option.RangeOptions;
import dev.tally.cli.output.CountRows;
import dev.tally.cli.output.FormatOption;
import dev.tally.query.counts.Query;
import dev.tally.store.format.Coverage;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(name = "export", description = "Streams every counter that is not zero.")
public final class ExportCommand extends ReadingCommand {
    @Mixin
    private FilterOptions filters = new FilterOptions();

    @Mixin
    private FormatOption format = new FormatOption();

    @Override
    public Integer call() {
        Query.Filter filter = filters.filter(null);
        withCounts(source -> {
            Query query = filter.on(source, Instant.now());
            CountRows rows = new CountRows(query, format, out());
            Coverage coverage;
            try (rows) {
                coverage = query.scan(source, rows::add);
            }
            rows.explain(source, coverage, err());
            RangeOptions.explainDefault(filter, err());
        });
        return ExitCode.OK;
    }
}
