package dev.tally.metrics;

import com.codahale.metrics.MetricRegistry;
import dev.tally.event.Partition;
import dev.tally.ingest.Progress;
import dev.tally.ingest.Vitals;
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
    private final Gauges gauges;
    private final Share waiting = new Share();
    private Map<Partition, Long> commits = Map.of();
    private Set<Partition> ownedByOthers = Set.of();

    WorkerGauges(MetricRegistry registry, Vitals vitals, KafkaWatch kafka, RedisWatch redis) {
        this.vitals = vitals;
        this.kafka = kafka;
        this.redis = redis;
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
     * owner. For those, and any that it has yet to resume, the last commit tells what Redis held.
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
        if (!offsets.keySet().containsAll(partitions)) {
            Map<Partition, Long> latest = kafka.ask(() -> kafka.group().commits());
            if (latest == null) {
                partitions = new HashSet<>(partitions);
                partitions.removeIf(each -> !offsets.containsKey(each) && !commits.containsKey(each));
            } else {
                commits = latest;
            }
            commits.forEach(offsets::putIfAbsent);
        }
        return kafka.lags(partitions, offsets);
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
