package dev.tally.recount;

import dev.tally.archive.ArchiveCatalog;
import dev.tally.archive.ArchiveFile;
import dev.tally.archive.ArchiveFileReader;
import dev.tally.event.Erasures;
import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import dev.tally.store.format.Position;
import dev.tally.store.shard.ShardState;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Kafka as it would be had it kept what the archive has, so that the pipeline needs no notion of an archive. */
public final class ArchiveBackedLog implements TopicLog {
    final ArchiveCatalog catalog;
    final ReplayPlan plan;

    private final TopicLog kafka;
    private final List<ShardState> shards;

    private ArchiveBackedLog(TopicLog kafka, ArchiveCatalog catalog, ReplayPlan plan, List<ShardState> shards) {
        this.kafka = kafka;
        this.catalog = catalog;
        this.plan = plan;
        this.shards = shards;
    }

    /** Reaches back from Kafka as far as the archive has no gap. */
    public static ArchiveBackedLog live(List<ShardState> shards, TopicLog kafka, ArchiveCatalog listed) {
        ArchiveCatalog catalog = listed.joining(new TopicAliases(shards)::latest);
        return new ArchiveBackedLog(kafka, catalog, ReplayPlan.live(kafka, catalog), List.of());
    }

    /** Goes on from where these shards stand, as far as the archive has no gap. */
    public static ArchiveBackedLog after(List<ShardState> shards, TopicLog kafka, ArchiveCatalog listed) {
        ArchiveCatalog catalog = listed.joining(new TopicAliases(shards)::latest);
        return new ArchiveBackedLog(kafka, catalog, ReplayPlan.after(shards, kafka, catalog), shards);
    }

    /** Whether every partition leads into Kafka. */
    public boolean isLive() {
        return plan.isLive();
    }

    @Override
    public Bounds bounds() {
        Bounds present = kafka.bounds();
        Instant time = present.time();
        Map<Partition, OffsetRange> extents = new HashMap<>();
        for (Map.Entry<Partition, ContiguousRange> entry : plan.ranges().entrySet()) {
            Partition partition = entry.getKey();
            ContiguousRange range = entry.getValue();
            OffsetRange extent = present.extents().get(partition);
            if (extent != null && extent.topicId().equals(range.topicId())) {
                // Kafka may have deleted more since the archive was listed.
                boolean hasGap = range.live() && extent.start() > range.filesEnd();
                long start = hasGap ? extent.start() : range.start();
                extents.put(partition, new OffsetRange(extent.topicId(), start, extent.end(), extent.epoch()));
            } else if (!range.live()) {
                List<ArchiveCatalog.Run> runs = catalog.runs(partition, range.topicId());
                ArchiveCatalog.Run last = runs.get(runs.size() - 1);
                long end = Math.max(last.end(), furthest(partition, range.topicId()));
                extents.put(partition, new OffsetRange(range.topicId(), range.start(), end, Position.NO_EPOCH));
                time = last.written().isBefore(time) ? last.written() : time;
            } else if (extent != null) {
                extents.put(partition, extent);
            }
        }
        return new Bounds(time, extents);
    }

    /** A shard may have counted more of a former topic than was archived. */
    private long furthest(Partition partition, String topicId) {
        return shards.stream()
                .map(shard -> shard.positions().get(partition))
                .filter(position ->
                        position != null && position.history().topicId().equals(topicId))
                .mapToLong(Position::offset)
                .max()
                .orElse(0);
    }

    @Override
    public Map<String, String> topicIds() {
        Map<String, String> ids = new HashMap<>();
        bounds().extents().forEach((partition, extent) -> ids.put(partition.topic(), extent.topicId()));
        return ids;
    }

    @Override
    public boolean isReplay(String topic) {
        return kafka.isReplay(topic);
    }

    @Override
    public boolean hasCommits() {
        return kafka.hasCommits();
    }

    @Override
    public Optional<String> storeDescriptor() {
        return kafka.storeDescriptor();
    }

    @Override
    public Erasures erasures() {
        return kafka.erasures().and(catalog.erasures());
    }

    @Override
    public OptionalLong offsetAt(Partition partition, Instant time) {
        LocalDate date = ArchiveFile.dateOf(time.toEpochMilli());
        ContiguousRange range = range(partition);
        return first(range, file -> !file.date().isBefore(date), record -> record.timestamp() >= time.toEpochMilli())
                .map(record -> OptionalLong.of(record.offset()))
                .orElseGet(() -> range.live() ? kafka.offsetAt(partition, time) : OptionalLong.of(range.end()));
    }

    @Override
    public Instant timeAt(Partition partition, long offset) {
        ContiguousRange range = range(partition);
        return first(range, file -> file.end() > offset, record -> record.offset() >= offset && record.timestamp() >= 0)
                .map(record -> Instant.ofEpochMilli(record.timestamp()))
                .orElseGet(() ->
                        range.live() ? kafka.timeAt(partition, Math.max(offset, range.filesEnd())) : Instant.now());
    }

    private Optional<ConsumerRecord<ByteBuffer, ByteBuffer>> first(
            ContiguousRange range,
            Predicate<ArchiveFile> mayHold,
            Predicate<ConsumerRecord<ByteBuffer, ByteBuffer>> wanted) {
        for (ArchiveFile file : range.files().stream().filter(mayHold).toList()) {
            try (ArchiveFileReader reader = catalog.open(file)) {
                for (var records = reader.next(0); !records.isEmpty(); records = reader.next(0)) {
                    var found = records.stream().filter(wanted).findFirst();
                    if (found.isPresent()) {
                        return found;
                    }
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public OptionalLong divergence(Partition partition, long offset, int epoch) {
        OffsetRange extent = kafka.bounds().extents().get(partition);
        boolean inKafka =
                extent != null && extent.topicId().equals(range(partition).topicId()) && offset >= extent.start();
        return inKafka ? kafka.divergence(partition, offset, epoch) : OptionalLong.empty();
    }

    ContiguousRange range(Partition partition) {
        return Objects.requireNonNull(plan.ranges().get(partition));
    }
}
