package dev.tally.cli.command;

import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.Rows;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.metrics.CheckResult;
import dev.tally.metrics.GroupInspector;
import dev.tally.metrics.Overview;
import dev.tally.redis.Redis;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows each partition's lag, and whether Kafka and Redis are set up safely.")
public final class StatusCommand extends TallyCommand {
    @Option(
            names = "--max-lag",
            paramLabel = "SECONDS",
            description = "Fails if a record has waited longer. Default: 60")
    int maxLagSeconds = 60;

    @Option(names = "--strict", description = "Fails for a warning too.")
    boolean strict;

    @Option(
            names = "--checks",
            description = "Prints only the checks. Otherwise csv and jsonl print only the partitions.")
    boolean checksOnly;

    @Mixin
    FormatOption format = new FormatOption();

    @Override
    public Integer call() {
        if (maxLagSeconds < 0) {
            throw new SettingException("--max-lag must not be negative");
        }
        Overview overview;
        try (Redis redis = new Redis(settings().redis())) {
            takeMappingFrom(redis);
            overview = GroupInspector.inspect(
                    settings().kafka(), redis, settings().store(), Duration.ofSeconds(maxLagSeconds));
        }
        List<CheckResult> findings = overview.findings();
        if (!checksOnly) {
            showPartitions(overview);
        }
        if (checksOnly || format.isTable()) {
            out().print(checksOnly || overview.partitions().isEmpty() ? "" : "\n");
            showChecks(findings);
        }
        String failures = findings.stream()
                .filter(finding ->
                        finding.level().compareTo(strict ? CheckResult.Level.WARNING : CheckResult.Level.FAILURE) >= 0)
                .map(CheckResult::message)
                .collect(Collectors.joining("; "));
        if (!failures.isEmpty()) {
            throw new TallyException(failures);
        }
        return ExitCode.OK;
    }

    private void showPartitions(Overview overview) {
        try (Rows rows =
                format.open(out(), "topic", "partition", "offset", "end", "lag", "seconds", "owner", "state")) {
            for (Overview.Row row : overview.partitions()) {
                rows.add(
                        row.topic(),
                        (long) row.partition(),
                        row.offset(),
                        row.end(),
                        row.lag(),
                        Math.round(row.lagSeconds()),
                        row.owner(),
                        row.state());
            }
        }
    }

    private void showChecks(List<CheckResult> findings) {
        try (Rows rows = format.open(out(), "check", "result", "message")) {
            findings.forEach(
                    finding -> rows.add(finding.check(), finding.level().label(), finding.message()));
        }
    }
}
