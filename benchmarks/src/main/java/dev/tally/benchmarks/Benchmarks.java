package dev.tally.benchmarks;

import dev.tally.benchmarks.breakdown.BreakdownCommand;
import dev.tally.benchmarks.commands.CommandsCommand;
import dev.tally.benchmarks.drain.DrainCommand;
import dev.tally.benchmarks.drain.StepsCommand;
import dev.tally.benchmarks.micro.MicroCommand;
import dev.tally.benchmarks.steady.SteadyCommand;
import dev.tally.benchmarks.visitors.VisitorUpgradeCommand;
import dev.tally.benchmarks.visitors.VisitorsCommand;
import dev.tally.benchmarks.year.MemoryCommand;
import dev.tally.benchmarks.year.ReadCommand;
import dev.tally.benchmarks.year.TopListCommand;
import dev.tally.benchmarks.year.WeekRecountCommand;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

@Command(
        name = "scripts/benchmark",
        description = "Measures Tally beside its peers. docs/reference/benchmarks.md gives the method.",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        scope = ScopeType.INHERIT,
        subcommands = {
            DrainCommand.class,
            StepsCommand.class,
            SteadyCommand.class,
            MemoryCommand.class,
            VisitorsCommand.class,
            VisitorUpgradeCommand.class,
            ReadCommand.class,
            CommandsCommand.class,
            TopListCommand.class,
            BreakdownCommand.class,
            WeekRecountCommand.class,
            MicroCommand.class
        })
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Benchmarks())
                .registerConverter(Long.class, Benchmarks::quantity)
                .execute(args));
    }

    private static Long quantity(String text) {
        return Long.valueOf(
                text.toLowerCase(Locale.ROOT).replaceFirst("k$", "000").replaceFirst("m$", "000000"));
    }
}
