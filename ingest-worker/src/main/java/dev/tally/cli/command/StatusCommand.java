package dev.tally.cli.command;

import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.Rows;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.kafka.KafkaClientCheck;
import dev.tally.metrics.AccessChecks;
import dev.tally.metrics.CheckResult;
import dev.tally.metrics.GroupInspector;
import dev.tally.metrics.Overview;
import dev.tally.redis.Redis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
        KafkaClientCheck.run(settings().kafka());
        Overview overview;
        List<CheckResult> findings = new ArrayList<>();
        try (Redis redis = new Redis(settings().redis())) {
            try {
                takeMappingFrom(redis);
                // Beside the inspection, so that a Kafka that is down is waited for once.
                CompletableFuture<CheckResult> kafkaAccess = CompletableFuture.supplyAsync(
                        () -> AccessChecks.kafka(settings().kafka()));
                overview = GroupInspector.inspect(
                        settings().kafka(), redis, settings().store(), Duration.ofSeconds(maxLagSeconds));
                findings.addAll(overview.findings());
                if (findings.stream()
                        .noneMatch(known ->
                                known.message().equals(kafkaAccess.join().message()))) {
                    findings.add(kafkaAccess.join());
                }
            } catch (SettingException refusal) {
                throw withAllThatIsMissing(refusal, redis);
            }
            if (!overview.servers().isEmpty()) {
                findings.add(AccessChecks.redis(redis, settings().store()));
            }
        }
        Optional.ofNullable(settings().registry()).map(AccessChecks::registry).ifPresent(findings::add);
        show(overview.withFindings(findings));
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

    /** A refusal names only the first right that is missing. */
    private SettingException withAllThatIsMissing(SettingException refusal, Redis redis) {
        Stream<String> failures = Stream.of(
                        AccessChecks.kafka(settings().kafka()),
                        AccessChecks.redis(redis, settings().store()))
                .filter(access -> access.level() == CheckResult.Level.FAILURE)
                .map(CheckResult::message);
        return new SettingException(
                Stream.concat(Stream.of(refusal.getMessage()), failures)
                        .distinct()
                        .collect(Collectors.joining("; ")),
                refusal);
    }

    private void show(Overview overview) {
        show(overview, checksOnly ? Overview.Table.CHECKS : Overview.Table.PARTITIONS);
        if (checksOnly || !format.isTable()) {
            return;
        }
        out().print(overview.partitions().isEmpty() ? "" : "\n");
        show(overview, Overview.Table.CHECKS);
        if (!overview.latestRejects().isEmpty()) {
            out().print("\n");
            show(overview, Overview.Table.REJECTS);
        }
    }

    private void show(Overview overview, Overview.Table table) {
        try (Rows rows = format.open(out(), table.columns().toArray(String[]::new))) {
            overview.forEachRow(table, rows::add);
        }
    }
}
