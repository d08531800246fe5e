package dev.tally.benchmarks.commands;

import dev.tally.benchmarks.harness.Broker;
import dev.tally.local.Scratch;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "commands", description = "Time and peak memory of every command and endpoint, beside plain tools.")
public final class CommandsCommand implements Callable<Integer> {
    private static final int WARM_UP_EVENTS = 100;

    @Option(names = "--events", split = ",", description = "The sizes of the input.")
    List<Long> sizes = List.of(1_000L, 200_000L, 2_000_000L);

    @Option(names = "--only", split = ",", paramLabel = "NAME", description = "Which commands to time.")
    List<TimedCommand> only = List.of(TimedCommand.values());

    @Option(names = "--no-launcher", description = "Starts each command by java -jar.")
    boolean noLauncher;

    private final Report report = new Report(System.out);

    @Override
    public Integer call() throws Exception {
        Set<TimedCommand> jobs = EnumSet.copyOf(only);
        Release release = Release.unpack();
        try (Broker broker = new Broker(Scratch.directory("topics"))) {
            warmUp(broker, release, jobs);
            report.header();
            for (long events : sizes) {
                try (CommandFixture bench = new CommandFixture(broker, release, events, !noLauncher)) {
                    for (TimedCommand job : jobs) {
                        time(job, bench, new Endpoints(release, broker, bench, report));
                    }
                }
            }
        }
        return 0;
    }

    /** The broker makes its internal topics at their first use, and the launcher learns which classes to keep. */
    private void warmUp(Broker broker, Release release, Set<TimedCommand> jobs) throws Exception {
        try (CommandFixture bench = new CommandFixture(broker, release, WARM_UP_EVENTS, !noLauncher)) {
            bench.runOnce(TimedCommand.PUBLISH);
            for (TimedCommand job : jobs) {
                if (!job.isServer() && job != TimedCommand.PUBLISH) {
                    bench.runOnce(job);
                }
            }
        }
        release.archiveClasses();
    }

    private void time(TimedCommand job, CommandFixture bench, Endpoints endpoints) throws Exception {
        switch (job) {
            case SERVE -> endpoints.serve();
            case SERVE_VISITORS -> endpoints.serveVisitors();
            case COLLECT -> endpoints.collect();
            default -> report.row(job.toString(), bench, bench.time(job), bench.timeBaseline(job));
        }
        if (job == TimedCommand.BACKUP) {
            report.row(
                    "backup, longest step in Redis",
                    bench,
                    new Timing(bench.longestBackupStepMillis() / 1e3, Double.NaN),
                    null);
        }
    }
}
