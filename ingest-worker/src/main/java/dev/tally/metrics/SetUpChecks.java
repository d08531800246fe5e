package dev.tally.metrics;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.kafka.TopicRetention;
import dev.tally.kafka.rejects.RecentRejects;
import dev.tally.store.generation.RecountProgress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Judges whether Kafka and Redis are set up so that counts are safe. */
final class SetUpChecks {
    static final double MEMORY_FAILURE_RATIO = 0.9;
    private static final double MEMORY_WARNING_RATIO = 0.8;
    private static final double RETENTION_FAILURE_RATIO = 0.5;
    /** Time to notice and fix an outage that begins on a Friday night. */
    private static final Duration MIN_SAFE_RETENTION = Duration.ofDays(3);

    private static final int MIN_REJECTS_TO_WARN = 10;

    private static final double REJECTS_WARNING_RATIO = 0.01;
    private static final double REJECTS_FAILURE_RATIO = 0.1;

    private final GroupState state;

    SetUpChecks(GroupState state) {
        this.state = state;
    }

    List<CheckResult> all() {
        List<CheckResult> results = new ArrayList<>();
        for (RedisHealth server : state.servers()) {
            results.addAll(List.of(durability(server), eviction(server), memory(server)));
        }
        if (state.parked() > 0) {
            results.add(CheckResult.warning(
                    "overflow",
                    HumanUnits.count(state.parked(), "increment") + " parked: run `tally offsets --settle`"));
        }
        if (state.pendingRetention() != null) {
            results.add(CheckResult.warning("expiry", state.pendingRetention()));
        }
        if (state.recount() != null) {
            results.add(recount(state.recount()));
        }
        if (state.kafkaFailure() == null && state.members() != null) {
            state.topics().forEach(topic -> results.add(retention(topic)));
            results.add(workers(state.members().count()));
            results.add(rejects());
            if (state.redisFailure() == null) {
                results.add(backup());
            }
        }
        return results;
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
        if (!server.reports("aof_enabled", "connected_slaves")) {
            return unknown("durability", server, "whether it has an append-only file or a replica");
        }
        return CheckResult.failure(
                "durability", redis + " has neither an append-only file nor a replica: set appendonly yes");
    }

    private static CheckResult unknown(String check, RedisHealth server, String what) {
        return CheckResult.warning(
                check, "Redis at " + server.address() + " does not report " + what + ": check that with its provider");
    }

    private static CheckResult eviction(RedisHealth server) {
        if (!server.reports("maxmemory_policy")) {
            return unknown("eviction", server, "its maxmemory-policy, which must not be allkeys-*");
        }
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
        if (!server.reports("used_memory", "maxmemory")) {
            return unknown("memory", server, "how near it is to its memory limit");
        }
        String uses = "Redis at " + server.address() + " uses " + HumanUnits.bytes(server.usedBytes());
        if (server.limitBytes() == 0) {
            return CheckResult.ok("memory", uses + ", and has no limit");
        }
        String share = uses + ", " + HumanUnits.percent(server.memoryUsedRatio()) + " of its limit";
        if (server.memoryUsedRatio() < MEMORY_WARNING_RATIO) {
            return CheckResult.ok("memory", share);
        }
        CheckResult.Level level =
                server.memoryUsedRatio() < MEMORY_FAILURE_RATIO ? CheckResult.Level.WARNING : CheckResult.Level.FAILURE;
        return new CheckResult("memory", level, share + ": raise maxmemory, or set --retention");
    }

    private CheckResult retention(String topic) {
        double used = state.lags().stream()
                .filter(lag -> lag.partition().topic().equals(topic))
                .mapToDouble(Lag::retentionUsed)
                .max()
                .orElse(0);
        TopicRetention retention = state.retention().get(topic);
        if (used > RETENTION_FAILURE_RATIO) {
            return CheckResult.failure(
                    "retention",
                    "Uncounted records of " + topic + " have used " + HumanUnits.percent(used)
                            + " of its retention: raise that now");
        }
        if (retention == null) {
            return CheckResult.warning(
                    "retention", "The retention of " + topic + " is unknown: allow DescribeConfigs on it");
        }
        if (retention.compacted()) {
            return CheckResult.warning(
                    "retention", topic + " is compacted, so Kafka may remove a record before it is counted");
        }
        String keeps = topic + " keeps records "
                + (retention.time() == null
                        ? "of any age"
                        : "for " + HumanUnits.time((double) retention.time().toSeconds()))
                + (retention.bySize() ? ", up to a size limit" : "");
        return retention.time() != null && retention.time().compareTo(MIN_SAFE_RETENTION) < 0
                ? CheckResult.warning("retention", keeps + ": a longer outage would lose counts")
                : CheckResult.ok("retention", keeps);
    }

    /** A restore is whole only while Kafka holds all that came after the backup. */
    private CheckResult backup() {
        Instant backupTime = state.lastBackup();
        if (backupTime == null) {
            return CheckResult.warning("backup", "The store has no backup: run `tally backup`");
        }
        Duration age = Duration.between(backupTime, state.time());
        String newest = "The newest backup is " + HumanUnits.time((double) Math.max(0, age.toSeconds())) + " old";
        for (String topic : state.topics()) {
            TopicRetention retention = state.retention().get(topic);
            if (retention != null && retention.time() != null && age.compareTo(retention.time()) > 0) {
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

    private CheckResult recount(RecountProgress progress) {
        String reached = progress.phase() + ", " + progress.percent() + " %";
        return progress.wasCutBy(state.time())
                ? CheckResult.warning("recount", "A recount was cut while " + reached + ": run `tally recount` again")
                : CheckResult.ok("recount", "A recount is under way: " + reached);
    }

    private CheckResult rejects() {
        RecentRejects rejects = state.rejects();
        if (rejects == null) {
            TallyException failure = state.rejectsFailure();
            return CheckResult.warning(
                    "rejects",
                    failure == null || failure instanceof SettingException
                            ? "Rejects are unknown: allow Read on the dead-letter topic"
                            : "Rejects are not known just now. " + failure.getMessage());
        }
        if (rejects.records() == 0 && rejects.complete()) {
            return CheckResult.ok("rejects", "No record was rejected in the last hour");
        }
        long read = state.lags().stream()
                .mapToLong(lag ->
                        Math.max(0, lag.offset() - rejects.since().getOrDefault(lag.partition(), lag.offset())))
                .sum();
        double share = (double) rejects.records() / Math.max(1, Math.max(rejects.records(), read));
        String message = (rejects.complete() ? "" : "At least ") + HumanUnits.count(rejects.records(), "record")
                + " rejected in the last hour, "
                + (share < REJECTS_WARNING_RATIO ? "under 1 %" : HumanUnits.percent(share)) + " of those read"
                + rejects.byReason().entrySet().stream()
                        .map(reason -> String.format(Locale.ROOT, "%,d %s", reason.getValue(), reason.getKey()))
                        .collect(Collectors.joining(", ", " (", ")"));
        if (rejects.records() < MIN_REJECTS_TO_WARN || share <= REJECTS_WARNING_RATIO) {
            return CheckResult.ok("rejects", message);
        }
        return new CheckResult(
                "rejects",
                share < REJECTS_FAILURE_RATIO ? CheckResult.Level.WARNING : CheckResult.Level.FAILURE,
                message + ": see `tally dead-letters`");
    }
}
