package dev.tally.metrics;

import dev.tally.event.Partition;
import dev.tally.kafka.KafkaPeek;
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

    private final Facts facts;

    SetUpChecks(Facts facts) {
        this.facts = facts;
    }

    List<Finding> all() {
        List<Finding> findings = new ArrayList<>();
        for (Server server : facts.servers()) {
            findings.addAll(List.of(durability(server), eviction(server), memory(server)));
        }
        if (facts.parked() > 0) {
            findings.add(Finding.warning(
                    "overflow", Words.count(facts.parked(), "increment") + " parked: run `tally offsets --settle`"));
        }
        if (facts.waitingRetention() != null) {
            findings.add(Finding.warning("expiry", facts.waitingRetention()));
        }
        if (facts.kafkaFailure() == null && facts.members() != null) {
            facts.topics().forEach(topic -> findings.add(retention(topic)));
            findings.add(workers(facts.members().count()));
            findings.add(rejects());
            if (facts.redisFailure() == null) {
                findings.add(backup());
            }
        }
        return findings;
    }

    private static Finding durability(Server server) {
        String redis = "Redis at " + server.address();
        if (server.savesFail()) {
            return Finding.failure("durability", redis + " fails to write to its disk: see its log");
        }
        if (server.aof() || server.replicas() > 0) {
            return Finding.ok(
                    "durability",
                    redis + " has "
                            + (server.aof() ? "an append-only file" : Words.count(server.replicas(), "replica")));
        }
        return Finding.failure(
                "durability", redis + " has neither an append-only file nor a replica: set appendonly yes");
    }

    private static Finding eviction(Server server) {
        String policy = "Redis at " + server.address() + " has maxmemory-policy " + server.evictionPolicy();
        if (server.evictsCounters()) {
            return Finding.failure("eviction", policy + ", which evicts counters: set it to noeviction");
        }
        return server.evictionPolicy().startsWith("allkeys-")
                ? Finding.warning(
                        "eviction", policy + ", which would evict counters under a limit: set it to noeviction")
                : Finding.ok("eviction", "Redis at " + server.address() + " never evicts counters");
    }

    private static Finding memory(Server server) {
        String uses = "Redis at " + server.address() + " uses " + Words.bytes(server.usedBytes());
        if (server.limitBytes() == 0) {
            return Finding.ok("memory", uses + ", and has no limit");
        }
        String share = uses + ", " + Words.percent(server.memoryUsed()) + " of its limit";
        if (server.memoryUsed() < NEARLY_FULL) {
            return Finding.ok("memory", share);
        }
        Finding.Level level = server.memoryUsed() < FULL ? Finding.Level.WARNING : Finding.Level.FAILURE;
        return new Finding("memory", level, share + ": raise maxmemory, or set --retention");
    }

    private Finding retention(String topic) {
        double used = facts.lags().stream()
                .filter(lag -> lag.partition().topic().equals(topic))
                .mapToDouble(Lag::retentionUsed)
                .max()
                .orElse(0);
        TopicRetention kept = facts.retention().get(topic);
        if (used > NEAR_RETENTION) {
            return Finding.failure(
                    "retention",
                    "Uncounted records of " + topic + " have used " + Words.percent(used)
                            + " of its retention: raise that now");
        }
        if (kept == null) {
            return Finding.warning(
                    "retention", "The retention of " + topic + " is unknown: allow DescribeConfigs on it");
        }
        if (kept.compacted()) {
            return Finding.warning(
                    "retention", topic + " is compacted, so Kafka may remove a record before it is counted");
        }
        String keeps = topic + " keeps records "
                + (kept.time() == null
                        ? "of any age"
                        : "for " + Words.time((double) kept.time().toSeconds()))
                + (kept.bySize() ? ", up to a size limit" : "");
        return kept.time() != null && kept.time().compareTo(SAFE_RETENTION) < 0
                ? Finding.warning("retention", keeps + ": a longer outage would lose counts")
                : Finding.ok("retention", keeps);
    }

    /** A restore is whole only while Kafka holds all that came after the backup. */
    private Finding backup() {
        Instant taken = facts.backedUp();
        if (taken == null) {
            return Finding.warning("backup", "The store has no backup: run `tally backup`");
        }
        Duration age = Duration.between(taken, facts.time());
        String newest = "The newest backup is " + Words.time((double) Math.max(0, age.toSeconds())) + " old";
        for (String topic : facts.topics()) {
            TopicRetention kept = facts.retention().get(topic);
            if (kept != null && kept.time() != null && age.compareTo(kept.time()) > 0) {
                return Finding.failure("backup", newest + ", past the retention of " + topic + ": run `tally backup`");
            }
        }
        return Finding.ok("backup", newest);
    }

    private Finding workers(int workers) {
        long partitions = facts.lags().stream()
                .filter(lag -> facts.topics().contains(lag.partition().topic()))
                .count();
        String both = Words.count(workers, "worker") + " for " + Words.count(partitions, "partition");
        if (workers == 0) {
            return Finding.warning("workers", "No worker is running");
        }
        return workers > partitions
                ? Finding.warning("workers", both + ": the extra ones only stand by")
                : Finding.ok("workers", both);
    }

    /** Goes by offsets, since in a backfill the records' times say nothing about when they were read. */
    private Finding rejects() {
        if (facts.rejects() == null) {
            return Finding.warning("rejects", "Rejects are unknown: allow Read on the dead-letter topic");
        }
        List<KafkaPeek.Reject> recent = facts.rejects().stream()
                .filter(reject -> reject.time().isAfter(facts.time().minus(RECENT)))
                .toList();
        String inAnHour = Words.count(recent.size(), "record") + " rejected in the last hour";
        if (recent.size() < FEW_REJECTS) {
            return Finding.ok("rejects", inAnHour);
        }
        Map<Partition, Long> first = recent.stream()
                .collect(Collectors.toMap(KafkaPeek.Reject::partition, KafkaPeek.Reject::offset, Math::min));
        long since = facts.lags().stream()
                .mapToLong(lag -> Math.max(0, lag.offset() - first.getOrDefault(lag.partition(), lag.offset())))
                .sum();
        long held = facts.lags().stream()
                .mapToLong(lag -> Math.max(0, lag.offset() - lag.extent().start()))
                .sum();
        // Unless the letters were cut off at the limit, the records before them were good, and count too.
        long among = Math.max(
                recent.size(),
                recent.size() < Facts.REJECTS_READ ? Math.max(since, Math.min(FAIR_SAMPLE, held)) : since);
        double share = (double) recent.size() / among;
        String message = Words.count(recent.size(), "record") + " rejected among the last "
                + String.format(Locale.ROOT, "%,d", among);
        if (share <= MANY_REJECTS) {
            return Finding.ok("rejects", message);
        }
        return new Finding(
                "rejects",
                share < TOO_MANY_REJECTS ? Finding.Level.WARNING : Finding.Level.FAILURE,
                message + ", most recently as " + recent.get(0).reason() + ": see `tally dead-letters`");
    }
}
