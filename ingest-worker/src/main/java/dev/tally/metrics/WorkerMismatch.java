package dev.tally.metrics;

import dev.tally.event.Partition;
import dev.tally.kafka.CommitMetadata;
import dev.tally.kafka.KafkaGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Workers of one group that count by different mappings, or read different topics.
 *
 * @param since when the first worker started that had the newest of those settings
 */
public record WorkerMismatch(String message, Instant since) {
    /** A worker commits every few seconds. An older commit is a former owner's, in a partition that is stopped. */
    private static final Duration MAX_COMMIT_AGE = Duration.ofMinutes(1);
    /** Longer than a rolling restart should take. */
    private static final Duration GRACE_PERIOD = Duration.ofMinutes(10);

    public static List<WorkerMismatch> among(
            KafkaGroup.Members members, Map<Partition, KafkaGroup.Commit> commits, Instant now) {
        Map<String, CommitMetadata> workers = new TreeMap<>();
        members.owners()
                .forEach((partition, owner) -> Optional.ofNullable(commits.get(partition))
                        .flatMap(KafkaGroup.Commit::metadata)
                        .filter(metadata -> metadata.time().isAfter(now.minus(MAX_COMMIT_AGE)))
                        .ifPresent(metadata -> workers.merge(
                                owner, metadata, BinaryOperator.maxBy(Comparator.comparing(CommitMetadata::time)))));
        List<WorkerMismatch> found = new ArrayList<>();
        differenceIn("mappings", CommitMetadata::mappingId, workers).ifPresent(found::add);
        differenceIn("topics", CommitMetadata::topicsDigest, workers).ifPresent(found::add);
        return found;
    }

    private static Optional<WorkerMismatch> differenceIn(
            String settingName, Function<CommitMetadata, String> setting, Map<String, CommitMetadata> workers) {
        Map<String, List<String>> workersByValue = new TreeMap<>();
        Map<String, Instant> firstStarts = new TreeMap<>();
        workers.forEach((name, metadata) -> {
            workersByValue
                    .computeIfAbsent(setting.apply(metadata), unused -> new ArrayList<>())
                    .add(name);
            firstStarts.merge(
                    setting.apply(metadata), metadata.workerStarted(), BinaryOperator.minBy(Comparator.naturalOrder()));
        });
        if (workersByValue.size() < 2) {
            return Optional.empty();
        }
        String groups = workersByValue.values().stream()
                .map(group -> String.join(", ", group))
                .collect(Collectors.joining(" against "));
        return Optional.of(new WorkerMismatch(
                "The workers' " + settingName + " differ (" + groups
                        + "), so what is counted depends on who has a partition:"
                        + " restart them with one configuration",
                firstStarts.values().stream().max(Comparator.naturalOrder()).orElseThrow()));
    }

    CheckResult checkResult(Instant now) {
        return since.isBefore(now.minus(GRACE_PERIOD))
                ? CheckResult.failure("configuration", message)
                : CheckResult.warning("configuration", message);
    }
}
