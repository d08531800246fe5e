package dev.tally.archive;

import dev.tally.event.Partition;
import dev.tally.ingest.log.RecordSource;
import dev.tally.ingest.log.TopicLog;
import dev.tally.kafka.KafkaSource;
import dev.tally.place.Place;
import dev.tally.support.ThrottledLog;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/** The open segment of each of this member's partitions. Where one begins follows from the files alone. */
final class OpenSegments implements RecordSource.Listener, AutoCloseable {
    private final Place place;
    private final TopicLog log;
    private final KafkaSource source;
    private final RollPolicy rollPolicy;
    private final ArchiveLag lag;
    private final ThrottledLog throttledLog = new ThrottledLog();
    private final Set<Partition> unresumed = new HashSet<>();
    private final Map<Partition, Segment> open = new HashMap<>();
    private final Map<Partition, String> stopped = new HashMap<>();

    OpenSegments(Place place, TopicLog log, KafkaSource source, RollPolicy rollPolicy, ArchiveLag lag) {
        this.place = place;
        this.log = log;
        this.source = source;
        this.rollPolicy = rollPolicy;
        this.lag = lag;
    }

    List<Segment> all() {
        return List.copyOf(open.values());
    }

    @Nullable
    Segment of(Partition partition) {
        return open.get(partition);
    }

    /** Why any partition cannot go on. */
    Collection<String> stops() {
        return stopped.values();
    }

    boolean allResumed() {
        return unresumed.isEmpty();
    }

    void resume() {
        if (unresumed.isEmpty()) {
            return;
        }
        Map<Partition, OffsetAndMetadata> commits = source.committed(unresumed);
        ArchiveCatalog catalog = ArchiveCatalog.of(
                place, unresumed.stream().map(Partition::topic).collect(Collectors.toSet()));
        TopicLog.Bounds bounds = log.bounds();
        for (Partition partition : List.copyOf(unresumed)) {
            TopicLog.OffsetRange extent = bounds.extents().get(partition);
            if (extent != null) {
                resume(partition, extent, catalog.last(partition, extent.topicId()), commits.get(partition));
                unresumed.remove(partition);
            }
        }
        lag.updateEnds(bounds);
    }

    private void resume(
            Partition partition,
            TopicLog.OffsetRange extent,
            @Nullable ArchiveFile last,
            @Nullable OffsetAndMetadata commit) {
        long start = last == null ? extent.start() : Math.max(last.end(), extent.start());
        lag.archived(partition, start);
        if (last != null && last.validEnd(log, extent) < last.end()) {
            String why = truncation(last);
            stopped.put(partition, why);
            throttledLog.warn(why);
            return;
        }
        if (last != null && last.end() < start) {
            throttledLog.warn("The archive has a gap: Kafka deleted offsets " + last.end() + " to " + (start - 1)
                    + " of " + partition + " before they were archived");
        }
        OptionalLong pendingEnd = commit == null
                ? OptionalLong.empty()
                : PendingFile.in(commit).stream()
                        .filter(pending -> pending.topicId().equals(extent.topicId()) && pending.start() == start)
                        .mapToLong(PendingFile::end)
                        .filter(end -> end <= extent.end())
                        .findFirst();
        open.put(partition, new Segment(partition, extent.topicId(), start, pendingEnd, rollPolicy));
        source.seek(partition, start, last != null && last.end() == start ? last.epoch() : -1);
    }

    static String truncation(ArchiveFile last) {
        return last.partition() + " was truncated below offset " + last.end()
                + ", and its new records reuse archived offsets: archive to a new place";
    }

    /** Begins the segment after one that has become this file. */
    void continueAfter(ArchiveFile file) {
        Partition partition = file.partition();
        close(partition);
        open.put(partition, new Segment(partition, file.topicId(), file.end(), OptionalLong.empty(), rollPolicy));
        source.seek(partition, file.end(), file.epoch());
        lag.archived(partition, file.end());
    }

    /** Drops all that is unwritten, to be read again. */
    void abandon() {
        unresumed.addAll(open.keySet());
        close();
    }

    @Override
    public void assigned(Collection<Partition> partitions) {
        unresumed.addAll(partitions);
    }

    @Override
    public void revoked(Collection<Partition> partitions, boolean orderly) {
        for (Partition partition : partitions) {
            close(partition);
            unresumed.remove(partition);
            stopped.remove(partition);
            lag.remove(partition);
        }
    }

    private void close(Partition partition) {
        Segment segment = open.remove(partition);
        if (segment != null) {
            segment.close();
        }
    }

    @Override
    public void close() {
        List.copyOf(open.keySet()).forEach(this::close);
    }
}
