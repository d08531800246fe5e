package dev.tally.metrics;

import com.codahale.metrics.MetricRegistry;
import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.ingest.Progress;
import dev.tally.ingest.Survey;
import dev.tally.ingest.Vitals;
import dev.tally.kafka.KafkaGroup;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.Shards;
import dev.tally.store.StoreSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sets the gauges of one worker and its partitions. One thread calls it. */
final class WorkerGauges {
    private final Vitals vitals;
    private final KafkaWatch kafka;
    private final RedisWatch redis;
    private final ScriptRunner servers;
    private final StoreSettings store;
    private final Gauges gauges;
    private final Share waiting = new Share();
    private Map<Partition, KafkaGroup.Commit> commits = Map.of();
    private Set<Partition> ownedByOthers = Set.of();

    WorkerGauges(
            MetricRegistry registry,
            Vitals vitals,
            KafkaWatch kafka,
            RedisWatch redis,
            ScriptRunner servers,
            StoreSettings store) {
        this.vitals = vitals;
        this.kafka = kafka;
        this.redis = redis;
        this.servers = servers;
        this.store = store;
        gauges = new Gauges(registry);
    }

    void update() {
        kafka.sample();
        Progress progress = vitals.progress();
        Set<Partition> stopped = progress.stopped().keySet();
        List<Lag> lags = lags(progress);
        for (Lag lag : lags) {
            Partition partition = lag.partition();
            Map<String, String> labels = Gauges.labelsOf(partition);
            gauges.set(Family.LAG_RECORDS, labels, (double) lag.records());
            gauges.set(Family.LAG_SECONDS, labels, lag.seconds());
            gauges.set(Family.RETENTION_USED_RATIO, labels, lag.retentionUsed());
            gauges.set(Family.PARTITION_STOPPED, labels, stopped.contains(partition) ? 1 : 0);
        }
        Bottleneck found = bottleneck(
                progress,
                lags.stream()
                        .filter(lag -> lag.isBehind() && !stopped.contains(lag.partition()))
                        .toList());
        for (Bottleneck cause : Bottleneck.values()) {
            if (cause != Bottleneck.NONE) {
                gauges.set(Family.BOTTLENECK, Map.of("cause", cause.label()), cause == found ? 1 : 0);
            }
        }
        gauges.set(Family.KAFKA_UP, kafka.failure() == null ? 1 : 0);
        gauges.set(Family.SEALING_BACKLOG_COUNTERS, (double) vitals.sealingBacklog());
        gauges.set(Family.WORKER_CPU_SECONDS, vitals.loopCpuSeconds());
        gauges.set(Family.WORKER_WAIT_SECONDS, vitals.waitedSeconds());
        gauges.set(Family.HEAP_USED_BYTES, (double)
                (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()));
        gauges.endRound();
    }

    /**
     * A worker joins its group only once it has reached Redis. Until then it answers for the partitions that have no
     * owner. For those, and any that it has yet to resume, Redis is asked. While it is down, the last commit tells
     * what it held.
     */
    private List<Lag> lags(Progress progress) {
        Set<Partition> partitions = progress.assigned();
        if (partitions == null) {
            Set<Partition> owned =
                    kafka.ask(() -> kafka.group().members().owners().keySet());
            ownedByOthers = owned == null ? ownedByOthers : owned;
            partitions = new HashSet<>(kafka.partitions());
            partitions.removeAll(ownedByOthers);
        }
        Map<Partition, Long> offsets = new HashMap<>(progress.confirmed());
        if (!offsets.keySet().containsAll(partitions) && !addFromRedis(offsets)) {
            Map<Partition, KafkaGroup.Commit> latest =
                    kafka.ask(() -> kafka.group().commits());
            if (latest == null) {
                partitions = new HashSet<>(partitions);
                partitions.removeIf(each -> !offsets.containsKey(each) && !commits.containsKey(each));
            } else {
                commits = latest;
            }
            commits.forEach((partition, commit) -> offsets.putIfAbsent(partition, commit.offset()));
        }
        return kafka.lags(partitions, offsets);
    }

    /** Returns whether Redis answered. One without the store lacks everything. */
    private boolean addFromRedis(Map<Partition, Long> offsets) {
        if (redis.failure() != null || kafka.failure() != null) {
            return false;
        }
        try {
            Shards.find(servers, store)
                    .map(shards -> new Survey(shards, kafka.log()))
                    .ifPresent(survey -> survey.partitions()
                            .forEach(each -> offsets.putIfAbsent(
                                    each, survey.standing(each).lowest())));
            return true;
        } catch (TallyException e) {
            return false;
        }
    }

    private Bottleneck bottleneck(Progress progress, List<Lag> behind) {
        double waitShare = waiting.update(vitals.waitedSeconds(), System.nanoTime());
        if (kafka.failure() != null) {
            return Bottleneck.KAFKA;
        }
        if (redis.failure() != null || progress.trouble() != null) {
            return Bottleneck.REDIS;
        }
        if (progress.hold() != null) {
            return Bottleneck.REGISTRY;
        }
        if (progress.assigned() == null || behind.isEmpty()) {
            return Bottleneck.NONE;
        }
        return kafka.heldByTransaction(behind).size() == behind.size()
                ? Bottleneck.KAFKA
                : Bottleneck.ofLoad(waitShare, redis.servers());
    }
}
