package dev.tally.metrics;

import com.codahale.metrics.MetricRegistry;
import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.ingest.loop.PartitionProgress;
import dev.tally.ingest.loop.WorkerLiveness;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.kafka.KafkaGroup;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.Shards;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sets the gauges of one worker and its partitions. One thread calls it. */
final class WorkerGauges {
    private final WorkerLiveness liveness;
    private final KafkaMonitor kafka;
    private final RedisMonitor redis;
    private final ScriptRunner servers;
    private final StoreSettings store;
    private final Gauges gauges;
    private final BusyRatio flushWaitRatio = new BusyRatio();
    private Map<Partition, KafkaGroup.Commit> commits = Map.of();
    private Set<Partition> ownedByOthers = Set.of();

    WorkerGauges(
            MetricRegistry registry,
            WorkerLiveness liveness,
            KafkaMonitor kafka,
            RedisMonitor redis,
            ScriptRunner servers,
            StoreSettings store) {
        this.liveness = liveness;
        this.kafka = kafka;
        this.redis = redis;
        this.servers = servers;
        this.store = store;
        gauges = new Gauges(registry);
    }

    void update() {
        kafka.sample();
        PartitionProgress progress = liveness.progress();
        Set<Partition> stopped = progress.stopped().keySet();
        List<Lag> lags = lags(progress);
        for (Lag lag : lags) {
            Partition partition = lag.partition();
            Map<String, String> labels = Gauges.labelsOf(partition);
            gauges.set(MetricFamily.LAG_RECORDS, labels, (double) lag.records());
            gauges.set(MetricFamily.LAG_SECONDS, labels, lag.seconds());
            gauges.set(MetricFamily.RETENTION_USED_RATIO, labels, lag.retentionUsed());
            gauges.set(MetricFamily.PARTITION_STOPPED, labels, stopped.contains(partition) ? 1 : 0);
        }
        Bottleneck found = bottleneck(
                progress,
                lags.stream()
                        .filter(lag -> lag.isBehind() && !stopped.contains(lag.partition()))
                        .toList());
        for (Bottleneck cause : Bottleneck.values()) {
            if (cause != Bottleneck.NONE) {
                gauges.set(MetricFamily.BOTTLENECK, Map.of("cause", cause.label()), cause == found ? 1 : 0);
            }
        }
        gauges.set(MetricFamily.KAFKA_UP, kafka.failure() == null ? 1 : 0);
        gauges.set(MetricFamily.SEALING_BACKLOG_COUNTERS, (double) liveness.sealingBacklog());
        gauges.set(MetricFamily.WORKER_CPU_SECONDS, liveness.loopCpuSeconds());
        gauges.set(MetricFamily.WORKER_WAIT_SECONDS, liveness.waitedSeconds());
        gauges.set(MetricFamily.HEAP_USED_BYTES, (double)
                (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()));
        gauges.removeUnset();
    }

    /**
     * A worker joins its group only once it has reached Redis. Until then it reports the lag of the partitions that have no
     * owner. For those, and any that it has yet to resume, Redis is asked. While it is down, the last commit tells
     * what it held.
     */
    private List<Lag> lags(PartitionProgress progress) {
        Set<Partition> partitions = progress.assigned();
        if (partitions == null) {
            Set<Partition> owned =
                    kafka.tryCall(() -> kafka.group().members().owners().keySet());
            ownedByOthers = owned == null ? ownedByOthers : owned;
            partitions = new HashSet<>(kafka.partitions());
            partitions.removeAll(ownedByOthers);
        }
        Map<Partition, Long> offsets = new HashMap<>(progress.confirmed());
        if (!offsets.keySet().containsAll(partitions) && !addFromRedis(offsets)) {
            Map<Partition, KafkaGroup.Commit> latest =
                    kafka.tryCall(() -> kafka.group().commits());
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

    /** Returns whether Redis answered. If it has no store, no offset is added. */
    private boolean addFromRedis(Map<Partition, Long> offsets) {
        if (redis.failure() != null || kafka.failure() != null) {
            return false;
        }
        try {
            Shards.find(servers, store)
                    .map(shards -> new StoreSnapshot(shards, kafka.log()))
                    .ifPresent(snapshot -> snapshot.partitions()
                            .forEach(each -> offsets.putIfAbsent(
                                    each, snapshot.offsets(each).lowest())));
            return true;
        } catch (TallyException e) {
            return false;
        }
    }

    private Bottleneck bottleneck(PartitionProgress progress, List<Lag> behind) {
        double waitRatio = flushWaitRatio.update(liveness.waitedSeconds(), System.nanoTime());
        if (kafka.failure() != null) {
            return Bottleneck.KAFKA;
        }
        if (redis.failure() != null || progress.outage() != null) {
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
                : Bottleneck.ofLoad(waitRatio, redis.servers());
    }
}
