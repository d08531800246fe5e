package dev.tally.metrics;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.kafka.KafkaGroup;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.RecordSampler;
import dev.tally.kafka.TopicRetention;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows the topics' ends over a client of its own, whatever the poll loop is waiting for. Thread-safe. */
final class KafkaMonitor implements AutoCloseable {
    private static final Duration RETENTION_INTERVAL = Duration.ofMinutes(1);

    private final Supplier<KafkaSettings> settings;
    private final Map<Partition, ArrivalTimes> arrivals = new HashMap<>();
    private Map<Partition, TopicLog.OffsetRange> extents = Map.of();
    private Instant sampledAt = Instant.MIN;
    private Instant retentionAt = Instant.MIN;
    private volatile Map<String, TopicRetention> retention = Map.of();
    private List<String> topicsOfLog = List.of();
    private volatile boolean closed;
    private volatile @Nullable KafkaLog log;
    private volatile @Nullable TallyException failure;

    /** The topics may change, when a worker takes the store's. */
    KafkaMonitor(Supplier<KafkaSettings> settings) {
        this.settings = settings;
    }

    KafkaSettings settings() {
        return settings.get();
    }

    /** After a failure the last ends stand, and the records before them go on ageing. */
    void sample() {
        try {
            TopicLog.Bounds bounds = log().bounds();
            if (record(bounds)) {
                retention = TopicRetention.ofTopics(settings(), log().admin());
            }
            failure = null;
        } catch (TallyException e) {
            failure = e;
        }
    }

    /** Returns whether it is time to read the retention again. */
    private synchronized boolean record(TopicLog.Bounds bounds) {
        if (bounds.time().isBefore(sampledAt)) {
            return false;
        }
        sampledAt = bounds.time();
        extents = bounds.extents();
        extents.forEach((partition, extent) -> arrivalsOf(partition).sawEnd(extent.end(), sampledAt));
        boolean due = retentionAt.isBefore(sampledAt.minus(RETENTION_INTERVAL));
        retentionAt = due ? sampledAt : retentionAt;
        return due;
    }

    /** Why the last sample failed, or null. */
    @Nullable
    TallyException failure() {
        return failure;
    }

    synchronized Set<Partition> partitions() {
        return extents.keySet();
    }

    Map<String, TopicRetention> retention() {
        return retention;
    }

    /** The lag of each of these partitions, in order. One without an offset lacks all that Kafka holds. */
    synchronized List<Lag> lags(Set<Partition> wanted, Map<Partition, Long> offsets) {
        Instant now = Instant.now();
        Map<Partition, Long> oldestLacked = new HashMap<>();
        extents.forEach((partition, extent) -> {
            if (wanted.contains(partition)) {
                oldestLacked.put(partition, Math.max(extent.start(), offsets.getOrDefault(partition, 0L)));
            }
        });
        lookUpTimestamps(oldestLacked, now);
        return oldestLacked.entrySet().stream()
                .map(oldest -> new Lag(
                        oldest.getKey(),
                        offsets.getOrDefault(oldest.getKey(), oldest.getValue()),
                        Objects.requireNonNull(extents.get(oldest.getKey())),
                        arrivalsOf(oldest.getKey()).secondsWaited(oldest.getValue(), now),
                        retention.get(oldest.getKey().topic())))
                .sorted(Comparator.comparing((Lag lag) ->
                                lag.partition().topic().equals(settings().replayTopic()))
                        .thenComparing(lag -> lag.partition().topic())
                        .thenComparing(lag -> lag.partition().number()))
                .toList();
    }

    private void lookUpTimestamps(Map<Partition, Long> offsets, Instant now) {
        Map<Partition, Long> unknown = new HashMap<>(offsets);
        unknown.entrySet().removeIf(each -> !arrivalsOf(each.getKey()).needsTimestamp(each.getValue(), now));
        Map<Partition, Instant> found =
                unknown.isEmpty() ? null : ask(() -> new RecordSampler(settings()).timestamps(unknown));
        if (found != null) {
            unknown.forEach(
                    (partition, offset) -> arrivalsOf(partition).foundTimestamp(offset, found.get(partition), now));
        }
    }

    /** Those that lag only because a producer has left a transaction open. */
    Set<Partition> heldByTransaction(List<Lag> lags) {
        Map<Partition, Long> waiting = lags.stream()
                .filter(lag -> lag.records() > 0 && lag.seconds() >= 1)
                .collect(Collectors.toMap(Lag::partition, Lag::offset));
        return Objects.requireNonNullElse(
                waiting.isEmpty() ? null : ask(() -> log().heldByTransaction(waiting)), Set.of());
    }

    /** Null if Kafka fails to answer, and at once if it failed the last sample. */
    <T> @Nullable T ask(Supplier<T> question) {
        try {
            return failure == null ? question.get() : null;
        } catch (TallyException e) {
            return null;
        }
    }

    KafkaGroup group() {
        return new KafkaGroup(settings(), log().admin());
    }

    synchronized KafkaLog log() {
        KafkaSettings wanted = settings();
        KafkaLog opened = log;
        if (opened == null || !topicsOfLog.equals(wanted.topics())) {
            if (opened != null) {
                opened.close();
            }
            opened = new KafkaLog(wanted);
            topicsOfLog = wanted.topics();
            retentionAt = Instant.MIN;
        }
        log = opened;
        // The worker may have ended while the client was being made.
        if (closed) {
            opened.close();
        }
        return opened;
    }

    private ArrivalTimes arrivalsOf(Partition partition) {
        return arrivals.computeIfAbsent(partition, unused -> new ArrivalTimes());
    }

    @Override
    public void close() {
        closed = true;
        KafkaLog opened = log;
        if (opened != null) {
            opened.close();
        }
    }
}
