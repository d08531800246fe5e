package dev.tally.metrics;

import dev.tally.ingest.resume.StopReason;
import dev.tally.kafka.KafkaGroup;
import dev.tally.kafka.RecordSampler;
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
    private static final int REJECTS_SHOWN = 10;

    private final GroupState state;
    private final Duration maxLag;
    private final @Nullable String trouble;

    /** The trouble is what the worker that asks is waiting for. */
    HealthChecks(GroupState state, Duration maxLag, @Nullable String trouble) {
        this.state = state;
        this.maxLag = maxLag;
        this.trouble = trouble;
    }

    Overview overview() {
        List<CheckResult> findings = flow();
        CheckResult verdict =
                findings.stream().max(Comparator.comparing(CheckResult::level)).orElseThrow();
        findings.addAll(new SetUpChecks(state).all());
        return new Overview(
                state.store(),
                state.time().toEpochMilli(),
                verdict,
                state.members() == null ? null : state.members().count(),
                state.lags().stream().map(this::row).toList(),
                state.servers(),
                findings,
                state.rejects() == null
                        ? null
                        : state.rejects().stream()
                                .limit(REJECTS_SHOWN)
                                .map(HealthChecks::row)
                                .toList());
    }

    private static Overview.Reject row(RecordSampler.Reject reject) {
        return new Overview.Reject(
                reject.time().toEpochMilli(),
                reject.partition().topic(),
                reject.partition().number(),
                reject.offset(),
                reject.reason(),
                reject.detail());
    }

    private Overview.Row row(Lag lag) {
        StopReason stop = state.stops().get(lag.partition());
        return new Overview.Row(
                lag.partition().topic(),
                lag.partition().number(),
                lag.offset(),
                lag.extent().end(),
                lag.records(),
                lag.seconds(),
                members().owners().get(lag.partition()),
                stop == null ? "ok" : stop.kind().name().toLowerCase(Locale.ROOT));
    }

    /** Causes come before effects, and the first of the worst is the verdict. */
    private List<CheckResult> flow() {
        List<CheckResult> findings = new ArrayList<>();
        if (state.kafkaFailure() != null) {
            findings.add(CheckResult.failure("kafka", state.kafkaFailure()));
        }
        if (state.redisFailure() != null) {
            findings.add(CheckResult.failure("redis", state.redisFailure()));
        }
        if (trouble != null && findings.isEmpty()) {
            findings.add(CheckResult.failure("worker", trouble));
        }
        state.stops().values().stream()
                .map(StopReason::advice)
                .distinct()
                .sorted()
                .forEach(advice -> findings.add(CheckResult.failure("stopped", advice)));
        List<String> elsewhere = state.contradicted().stream()
                .map(members().owners()::get)
                .filter(Objects::nonNull)
                .distinct()
                .sorted()
                .toList();
        if (!elsewhere.isEmpty()) {
            findings.add(CheckResult.failure(
                    "store",
                    "Redis lacks what " + String.join(", ", elsewhere) + " flushed. Unless it has only just lost data,"
                            + " they write to another Redis: check their --redis"));
        }
        if (state.kafkaFailure() == null) {
            findings.add(lag(!findings.isEmpty()));
        }
        state.disagreements().forEach(each -> findings.add(each.finding(state.time())));
        return findings;
    }

    private CheckResult lag(boolean explained) {
        long records = state.lags().stream().mapToLong(Lag::records).sum();
        double seconds = state.lags().stream().mapToDouble(Lag::seconds).max().orElse(0);
        boolean tooLate = 1000 * seconds > maxLag.toMillis();
        if (!tooLate
                && state.lags().stream().noneMatch(Lag::isBehind)
                && (records == 0 || (members().count() > 0 && !explained))) {
            return CheckResult.ok("lag", explained ? "No record waits" : "Counts are current");
        }
        String message = "Counts are " + HumanUnits.time(seconds) + " behind, by " + HumanUnits.count(records, "record")
                + (explained ? "" : ". " + remedy());
        return tooLate ? CheckResult.failure("lag", message) : CheckResult.warning("lag", message);
    }

    private String remedy() {
        if (members().count() == 0) {
            return "No worker is running";
        }
        if (!state.inTransaction().isEmpty()) {
            return "A producer's open transaction holds back "
                    + state.inTransaction().stream()
                            .map(String::valueOf)
                            .sorted()
                            .collect(Collectors.joining(", "));
        }
        for (RedisHealth server : state.servers()) {
            if (server.memoryUsed() >= SetUpChecks.FULL) {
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
