package dev.tally.metrics;

import dev.tally.ingest.Stop;
import dev.tally.kafka.KafkaGroup;
import dev.tally.kafka.KafkaPeek;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Judges whether counts are current, why not, and whether another worker would help. */
final class Checks {
    static final Duration MAX_LAG = Duration.ofMinutes(1);
    private static final int REJECTS_SHOWN = 10;

    private final Facts facts;
    private final Duration maxLag;
    private final @Nullable String trouble;

    /** The trouble is what the worker that asks is waiting for. */
    Checks(Facts facts, Duration maxLag, @Nullable String trouble) {
        this.facts = facts;
        this.maxLag = maxLag;
        this.trouble = trouble;
    }

    Overview overview() {
        List<Finding> findings = flow();
        Finding verdict =
                findings.stream().max(Comparator.comparing(Finding::level)).orElseThrow();
        findings.addAll(new SetUpChecks(facts).all());
        return new Overview(
                facts.store(),
                facts.time().toEpochMilli(),
                verdict,
                facts.members() == null ? null : facts.members().count(),
                facts.lags().stream().map(this::row).toList(),
                facts.servers(),
                findings,
                facts.rejects() == null
                        ? null
                        : facts.rejects().stream()
                                .limit(REJECTS_SHOWN)
                                .map(Checks::row)
                                .toList());
    }

    private static Overview.Reject row(KafkaPeek.Reject reject) {
        return new Overview.Reject(
                reject.time().toEpochMilli(),
                reject.partition().topic(),
                reject.partition().number(),
                reject.offset(),
                reject.reason(),
                reject.detail());
    }

    private Overview.Row row(Lag lag) {
        Stop stop = facts.stops().get(lag.partition());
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
    private List<Finding> flow() {
        List<Finding> findings = new ArrayList<>();
        if (facts.kafkaFailure() != null) {
            findings.add(Finding.failure("kafka", facts.kafkaFailure()));
        }
        if (facts.redisFailure() != null) {
            findings.add(Finding.failure("redis", facts.redisFailure()));
        }
        if (trouble != null && findings.isEmpty()) {
            findings.add(Finding.failure("worker", trouble));
        }
        facts.stops().values().stream()
                .map(Stop::advice)
                .distinct()
                .sorted()
                .forEach(advice -> findings.add(Finding.failure("stopped", advice)));
        List<String> elsewhere = facts.contradicted().stream()
                .map(members().owners()::get)
                .filter(Objects::nonNull)
                .distinct()
                .sorted()
                .toList();
        if (!elsewhere.isEmpty()) {
            findings.add(Finding.failure(
                    "store",
                    "Redis lacks what " + String.join(", ", elsewhere) + " flushed. Unless it has only just lost data,"
                            + " they write to another Redis: check their --redis"));
        }
        if (facts.kafkaFailure() == null) {
            findings.add(lag(!findings.isEmpty()));
        }
        facts.disagreements().forEach(each -> findings.add(each.finding(facts.time())));
        return findings;
    }

    private Finding lag(boolean explained) {
        long records = facts.lags().stream().mapToLong(Lag::records).sum();
        double seconds = facts.lags().stream().mapToDouble(Lag::seconds).max().orElse(0);
        boolean tooLate = 1000 * seconds > maxLag.toMillis();
        if (!tooLate
                && facts.lags().stream().noneMatch(Lag::isBehind)
                && (records == 0 || (members().count() > 0 && !explained))) {
            return Finding.ok("lag", explained ? "No record waits" : "Counts are current");
        }
        String message = "Counts are " + Words.time(seconds) + " behind, by " + Words.count(records, "record")
                + (explained ? "" : ". " + remedy());
        return tooLate ? Finding.failure("lag", message) : Finding.warning("lag", message);
    }

    private String remedy() {
        if (members().count() == 0) {
            return "No worker is running";
        }
        if (!facts.inTransaction().isEmpty()) {
            return "A producer's open transaction holds back "
                    + facts.inTransaction().stream()
                            .map(String::valueOf)
                            .sorted()
                            .collect(Collectors.joining(", "));
        }
        for (Server server : facts.servers()) {
            if (server.memoryUsed() >= SetUpChecks.FULL) {
                return "Redis at " + server.address() + " is short of memory, so another worker would not help";
            }
            if (server.isSaturated()) {
                return "Redis at " + server.address() + " is the bottleneck, so another worker would not help";
            }
        }
        List<String> owners = facts.lags().stream()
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
        return Objects.requireNonNullElse(facts.members(), KafkaGroup.Members.NONE);
    }
}
