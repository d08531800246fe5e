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

/** Samples the topics' end offsets with a client of its own, whatever the poll loop is waiting for. Thread-safe. */
final class KafkaMonitor implements AutoCloseable {
    private static final Duration RETENTION_INTERVAL = Duration.ofMinutes(1);

    private final Supplier<KafkaSettings> settings;
    private final Map<Partition, ArrivalTimes> arrivals = new HashMap<>();
    private Map<Partition, TopicLog.OffsetRange> offsetRanges = Map.of();
    private Instant sampledAt = Instant.MIN;
    private volatile Instant retentionReadAt = Instant.MIN;
    private volatile Map<String, TopicRetention> retention = Map.of();
    private List<String> openTopics = List.of();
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

    /** After a failure the last end offsets are kept, so that lag in seconds goes on growing. */
    void sample() {
        try {
            TopicLog.Bounds bounds = log().bounds();
            if (updateOffsetRanges(bounds)) {
                retention = TopicRetention.ofTopics(settings(), log().admin());
                retentionReadAt = bounds.time();
            }
            failure = null;
        } catch (TallyException e) {
            failure = e;
        }
    }

    /** Returns whether it is time to read the retention again. */
    private synchronized boolean updateOffsetRanges(TopicLog.Bounds bounds) {
        if (!bounds.time().isBefore(sampledAt)) {
            sampledAt = bounds.time();
            offsetRanges = bounds.extents();
            offsetRanges.forEach((partition, range) -> arrivalTimes(partition).recordEndOffset(range.end(), sampledAt));
        }
        return retentionReadAt.isBefore(sampledAt.minus(RETENTION_INTERVAL));
    }

    /** Why the last sample failed, or null. */
    @Nullable
    TallyException failure() {
        return failure;
    }

    synchronized Set<Partition> partitions() {
        return offsetRanges.keySet();
    }

    Map<String, TopicRetention> retention() {
        return retention;
    }

    /** The lag of each of these partitions, in order. One without an offset lags by all that Kafka holds. */
    synchronized List<Lag> lags(Set<Partition> wanted, Map<Partition, Long> offsets) {
        Instant now = Instant.now();
        Map<Partition, Long> firstUncounted = new HashMap<>();
        offsetRanges.forEach((partition, range) -> {
            if (wanted.contains(partition)) {
                firstUncounted.put(partition, Math.max(range.start(), offsets.getOrDefault(partition, 0L)));
            }
        });
        lookUpTimestamps(firstUncounted, now);
        return firstUncounted.entrySet().stream()
                .map(oldest -> new Lag(
                        oldest.getKey(),
                        offsets.getOrDefault(oldest.getKey(), oldest.getValue()),
                        Objects.requireNonNull(offsetRanges.get(oldest.getKey())),
                        arrivalTimes(oldest.getKey()).secondsWaited(oldest.getValue(), now),
                        retention.get(oldest.getKey().topic())))
                .sorted(Comparator.comparing((Lag lag) ->
                                lag.partition().topic().equals(settings().replayTopic()))
                        .thenComparing(lag -> lag.partition().topic())
                        .thenComparing(lag -> lag.partition().number()))
                .toList();
    }

    private void lookUpTimestamps(Map<Partition, Long> offsets, Instant now) {
        Map<Partition, Long> unknown = new HashMap<>(offsets);
        unknown.entrySet().removeIf(each -> !arrivalTimes(each.getKey()).needsTimestamp(each.getValue(), now));
        Map<Partition, Instant> found =
                unknown.isEmpty() ? null : tryCall(() -> new RecordSampler(settings()).timestamps(unknown));
        if (found != null) {
            unknown.forEach(
                    (partition, offset) -> arrivalTimes(partition).recordTimestamp(offset, found.get(partition), now));
        }
    }

    /** Those that lag only because a producer has left a transaction open. */
    Set<Partition> heldByTransaction(List<Lag> lags) {
        Map<Partition, Long> waiting = lags.stream()
                .filter(lag -> lag.records() > 0 && lag.seconds() >= 1)
                .collect(Collectors.toMap(Lag::partition, Lag::offset));
        return Objects.requireNonNullElse(
                waiting.isEmpty() ? null : tryCall(() -> log().heldByTransaction(waiting)), Set.of());
    }

    /** Null if Kafka fails to answer, and at once if it failed the last sample. */
    <T> @Nullable T tryCall(Supplier<T> call) {
        try {
            return failure == null ? call.get() : null;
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
        if (opened == null || !openTopics.equals(wanted.topics())) {
            if (opened != null) {
                opened.close();
            }
            opened = new KafkaLog(wanted);
            openTopics = wanted.topics();
            retentionReadAt = Instant.MIN;
        }
        log = opened;
        // The worker may have ended while the client was being made.
        if (closed) {
            opened.close();
        }
        return opened;
    }

    private ArrivalTimes arrivalTimes(Partition partition) {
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
