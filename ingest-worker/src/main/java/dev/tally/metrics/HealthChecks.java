package dev.tally.metrics;

import dev.tally.ingest.resume.StopReason;
import dev.tally.kafka.KafkaGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Judges whether counts are current, why not, and whether another worker would help. */
final class HealthChecks {
    static final Duration MAX_LAG = Duration.ofMinutes(1);

    private final GroupState state;
    private final Duration maxLag;
    private final @Nullable String workerProblem;

    /** {@code workerProblem} is what the calling worker is waiting for, if anything. */
    HealthChecks(GroupState state, Duration maxLag, @Nullable String workerProblem) {
        this.state = state;
        this.maxLag = maxLag;
        this.workerProblem = workerProblem;
    }

    /** {@code worker} is the name of the one that calls, if it has one. */
    Overview overview(@Nullable String worker) {
        List<CheckResult> results = progressChecks();
        CheckResult verdict =
                results.stream().max(Comparator.comparing(CheckResult::level)).orElseThrow();
        results.addAll(new SetUpChecks(state).all());
        return new Overview(
                state.store(),
                state.time().toEpochMilli(),
                verdict,
                worker,
                state.members() == null ? null : state.members().count(),
                state.lags().stream().map(this::row).toList(),
                state.servers(),
                results,
                state.recount() == null || state.recount().wasCutBy(state.time()) ? null : state.recount(),
                state.rejects());
    }

    private Overview.Row row(Lag lag) {
        StopReason stop = state.stops().get(lag.partition());
        return new Overview.Row(
                lag.partition().topic(),
                lag.partition().number(),
                lag.offset(),
                lag.range().end(),
                lag.records(),
                lag.seconds(),
                members().owners().get(lag.partition()),
                stop == null ? "ok" : stop.kind().name().toLowerCase(Locale.ROOT));
    }

    /** Causes come before effects, and the first of the worst is the verdict. */
    private List<CheckResult> progressChecks() {
        List<CheckResult> results = new ArrayList<>();
        if (state.kafkaFailure() != null) {
            results.add(CheckResult.failure("kafka", state.kafkaFailure()));
        }
        if (state.redisFailure() != null) {
            results.add(CheckResult.failure("redis", state.redisFailure()));
        }
        if (workerProblem != null && results.isEmpty()) {
            results.add(CheckResult.failure("worker", workerProblem));
        }
        state.stops().values().stream()
                .map(StopReason::advice)
                .distinct()
                .sorted()
                .forEach(advice -> results.add(CheckResult.failure("stopped", advice)));
        List<String> workersOnAnotherRedis = state.contradicted().stream()
                .map(members().owners()::get)
                .filter(Objects::nonNull)
                .distinct()
                .sorted()
                .toList();
        if (!workersOnAnotherRedis.isEmpty()) {
            results.add(CheckResult.failure(
                    "store",
                    "Redis lacks what " + String.join(", ", workersOnAnotherRedis)
                            + " flushed. Unless it has only just lost data,"
                            + " they write to another Redis: check their --redis"));
        }
        if (state.kafkaFailure() == null) {
            results.add(lag(!results.isEmpty()));
        }
        state.mismatches().forEach(each -> results.add(each.checkResult(state.time())));
        return results;
    }

    private CheckResult lag(boolean causeKnown) {
        long records = state.lags().stream().mapToLong(Lag::records).sum();
        double seconds = state.lags().stream().mapToDouble(Lag::seconds).max().orElse(0);
        boolean overMaxLag = 1000 * seconds > maxLag.toMillis();
        if (!overMaxLag
                && state.lags().stream().noneMatch(Lag::isBehind)
                && (records == 0 || (members().count() > 0 && !causeKnown))) {
            return CheckResult.ok("lag", causeKnown ? "No record waits" : "Counts are current");
        }
        String message = "Counts are " + HumanUnits.time(seconds) + " behind, by " + HumanUnits.count(records, "record")
                + (causeKnown ? "" : ". " + remedy());
        return overMaxLag ? CheckResult.failure("lag", message) : CheckResult.warning("lag", message);
    }

    private String remedy() {
        if (members().count() == 0) {
            return "No worker is running";
        }
        if (!state.blockedByTransaction().isEmpty()) {
            return "A producer's open transaction holds back "
                    + state.blockedByTransaction().stream()
                            .map(String::valueOf)
                            .sorted()
                            .collect(Collectors.joining(", "));
        }
        for (RedisHealth server : state.servers()) {
            if (server.memoryUsedRatio() >= SetUpChecks.MEMORY_FAILURE_RATIO) {
                return "Redis at " + server.address() + " is short of memory, so another worker would not help";
            }
            if (server.isSaturated()) {
                return "Redis at " + server.address() + " is the bottleneck, so another worker would not help";
            }
        }
        List<String> owners = state.lags().stream()
                .filter(lag -> lag.records() > 0)
                .map(lag -> members().owners().get(lag.partition()))
                .filter(Objects::nonNull)
                .toList();
        if (owners.isEmpty()) {
            return "The group is rebalancing";
        }
        return owners.stream().distinct().count() < owners.size()
                ? "Redis has time to spare, so another worker would help, unless the workers' logs name a fault"
                : "No worker has more than one partition that lags, so another would not help: add partitions";
    }

    private KafkaGroup.Members members() {
        return Objects.requireNonNullElse(state.members(), KafkaGroup.Members.NONE);
    }
}
