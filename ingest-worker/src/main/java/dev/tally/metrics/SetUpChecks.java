package dev.tally.metrics;

import dev.tally.event.Partition;
import dev.tally.kafka.RecordSampler;
import dev.tally.kafka.TopicRetention;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Judges whether Kafka and Redis are set up so that counts are safe. */
final class SetUpChecks {
    static final double FULL = 0.9;
    private static final double NEARLY_FULL = 0.8;
    private static final double NEAR_RETENTION = 0.5;
    /** Time to notice and mend an outage that begins on a Friday night. */
    private static final Duration SAFE_RETENTION = Duration.ofDays(3);

    private static final Duration RECENT = Duration.ofHours(1);
    private static final int FEW_REJECTS = 10;
    private static final int FAIR_SAMPLE = 1_000;
    private static final double MANY_REJECTS = 0.01;
    private static final double TOO_MANY_REJECTS = 0.1;

    private final GroupState state;

    SetUpChecks(GroupState state) {
        this.state = state;
    }

    List<CheckResult> all() {
        List<CheckResult> findings = new ArrayList<>();
        for (RedisHealth server : state.servers()) {
            findings.addAll(List.of(durability(server), eviction(server), memory(server)));
        }
        if (state.parked() > 0) {
            findings.add(CheckResult.warning(
                    "overflow",
                    HumanUnits.count(state.parked(), "increment") + " parked: run `tally offsets --settle`"));
        }
        if (state.waitingRetention() != null) {
            findings.add(CheckResult.warning("expiry", state.waitingRetention()));
        }
        if (state.kafkaFailure() == null && state.members() != null) {
            state.topics().forEach(topic -> findings.add(retention(topic)));
            findings.add(workers(state.members().count()));
            findings.add(rejects());
            if (state.redisFailure() == null) {
                findings.add(backup());
            }
        }
        return findings;
    }

    private static CheckResult durability(RedisHealth server) {
        String redis = "Redis at " + server.address();
        if (server.savesFail()) {
            return CheckResult.failure("durability", redis + " fails to write to its disk: see its log");
        }
        if (server.aof() || server.replicas() > 0) {
            return CheckResult.ok(
                    "durability",
                    redis + " has "
                            + (server.aof() ? "an append-only file" : HumanUnits.count(server.replicas(), "replica")));
        }
        return CheckResult.failure(
                "durability", redis + " has neither an append-only file nor a replica: set appendonly yes");
    }

    private static CheckResult eviction(RedisHealth server) {
        String policy = "Redis at " + server.address() + " has maxmemory-policy " + server.evictionPolicy();
        if (server.evictsCounters()) {
            return CheckResult.failure("eviction", policy + ", which evicts counters: set it to noeviction");
        }
        return server.evictionPolicy().startsWith("allkeys-")
                ? CheckResult.warning(
                        "eviction", policy + ", which would evict counters under a limit: set it to noeviction")
                : CheckResult.ok("eviction", "Redis at " + server.address() + " never evicts counters");
    }

    private static CheckResult memory(RedisHealth server) {
        String uses = "Redis at " + server.address() + " uses " + HumanUnits.bytes(server.usedBytes());
        if (server.limitBytes() == 0) {
            return CheckResult.ok("memory", uses + ", and has no limit");
        }
        String share = uses + ", " + HumanUnits.percent(server.memoryUsed()) + " of its limit";
        if (server.memoryUsed() < NEARLY_FULL) {
            return CheckResult.ok("memory", share);
        }
        CheckResult.Level level = server.memoryUsed() < FULL ? CheckResult.Level.WARNING : CheckResult.Level.FAILURE;
        return new CheckResult("memory", level, share + ": raise maxmemory, or set --retention");
    }

    private CheckResult retention(String topic) {
        double used = state.lags().stream()
                .filter(lag -> lag.partition().topic().equals(topic))
                .mapToDouble(Lag::retentionUsed)
                .max()
                .orElse(0);
        TopicRetention kept = state.retention().get(topic);
        if (used > NEAR_RETENTION) {
            return CheckResult.failure(
                    "retention",
                    "Uncounted records of " + topic + " have used " + HumanUnits.percent(used)
                            + " of its retention: raise that now");
        }
        if (kept == null) {
            return CheckResult.warning(
                    "retention", "The retention of " + topic + " is unknown: allow DescribeConfigs on it");
        }
        if (kept.compacted()) {
            return CheckResult.warning(
                    "retention", topic + " is compacted, so Kafka may remove a record before it is counted");
        }
        String keeps = topic + " keeps records "
                + (kept.time() == null
                        ? "of any age"
                        : "for " + HumanUnits.time((double) kept.time().toSeconds()))
                + (kept.bySize() ? ", up to a size limit" : "");
        return kept.time() != null && kept.time().compareTo(SAFE_RETENTION) < 0
                ? CheckResult.warning("retention", keeps + ": a longer outage would lose counts")
                : CheckResult.ok("retention", keeps);
    }

    /** A restore is whole only while Kafka holds all that came after the backup. */
    private CheckResult backup() {
        Instant taken = state.backedUp();
        if (taken == null) {
            return CheckResult.warning("backup", "The store has no backup: run `tally backup`");
        }
        Duration age = Duration.between(taken, state.time());
        String newest = "The newest backup is " + HumanUnits.time((double) Math.max(0, age.toSeconds())) + " old";
        for (String topic : state.topics()) {
            TopicRetention kept = state.retention().get(topic);
            if (kept != null && kept.time() != null && age.compareTo(kept.time()) > 0) {
                return CheckResult.failure(
                        "backup", newest + ", past the retention of " + topic + ": run `tally backup`");
            }
        }
        return CheckResult.ok("backup", newest);
    }

    private CheckResult workers(int workers) {
        long partitions = state.lags().stream()
                .filter(lag -> state.topics().contains(lag.partition().topic()))
                .count();
        String both = HumanUnits.count(workers, "worker") + " for " + HumanUnits.count(partitions, "partition");
        if (workers == 0) {
            return CheckResult.warning("workers", "No worker is running");
        }
        return workers > partitions
                ? CheckResult.warning("workers", both + ": the extra ones only stand by")
                : CheckResult.ok("workers", both);
    }

    /** Goes by offsets, since in a backfill the records' times say nothing about when they were read. */
    private CheckResult rejects() {
        if (state.rejects() == null) {
            return CheckResult.warning("rejects", "Rejects are unknown: allow Read on the dead-letter topic");
        }
        List<RecordSampler.Reject> recent = state.rejects().stream()
                .filter(reject -> reject.time().isAfter(state.time().minus(RECENT)))
                .toList();
        String inAnHour = HumanUnits.count(recent.size(), "record") + " rejected in the last hour";
        if (recent.size() < FEW_REJECTS) {
            return CheckResult.ok("rejects", inAnHour);
        }
        Map<Partition, Long> first = recent.stream()
                .collect(Collectors.toMap(RecordSampler.Reject::partition, RecordSampler.Reject::offset, Math::min));
        long since = state.lags().stream()
                .mapToLong(lag -> Math.max(0, lag.offset() - first.getOrDefault(lag.partition(), lag.offset())))
                .sum();
        long held = state.lags().stream()
                .mapToLong(lag -> Math.max(0, lag.offset() - lag.extent().start()))
                .sum();
        // Unless the letters were cut off at the limit, the records before them were good, and count too.
        long among = Math.max(
                recent.size(),
                recent.size() < GroupState.REJECTS_READ ? Math.max(since, Math.min(FAIR_SAMPLE, held)) : since);
        double share = (double) recent.size() / among;
        String message = HumanUnits.count(recent.size(), "record") + " rejected among the last "
                + String.format(Locale.ROOT, "%,d", among);
        if (share <= MANY_REJECTS) {
            return CheckResult.ok("rejects", message);
        }
        return new CheckResult(
                "rejects",
                share < TOO_MANY_REJECTS ? CheckResult.Level.WARNING : CheckResult.Level.FAILURE,
                message + ", most recently as " + recent.get(0).reason() + ": see `tally dead-letters`");
    }
}
