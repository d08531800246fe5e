package dev.tally.recount;

import dev.tally.archive.ArchiveCatalog;
import dev.tally.archive.ArchiveFile;
import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Offsets of one partition that can be read without a gap: from files up to {@code filesEnd}, and then from Kafka if
 * the range is live.
 */
record ContiguousRange(String topicId, long start, long filesEnd, boolean live, List<ArchiveFile> files) {

    /** One that does not reach Kafka. */
    static ContiguousRange of(ArchiveCatalog.Run run) {
        return new ContiguousRange(run.topicId(), run.start(), run.end(), false, run.files());
    }

    /** Those of a partition in Kafka, the last being live. */
    static List<ContiguousRange> leadingUpTo(
            TopicLog kafka, TopicLog.OffsetRange extent, ArchiveCatalog catalog, Partition partition) {
        List<ContiguousRange> ranges = new ArrayList<>();
        ContiguousRange live = new ContiguousRange(extent.topicId(), extent.start(), extent.start(), true, List.of());
        for (ArchiveCatalog.Run run : catalog.runs(partition, extent.topicId())) {
            if (run.end() < extent.start()) {
                ranges.add(of(run));
            } else if (run.start() <= extent.start()) {
                long end = Math.max(extent.start(), run.last().validEnd(kafka, extent));
                live = new ContiguousRange(run.topicId(), run.start(), end, true, run.files());
            }
        }
        ranges.add(live);
        return ranges;
    }

    /** The offset that reading cannot pass. */
    long end() {
        return live ? Long.MAX_VALUE : filesEnd;
    }

    Optional<ArchiveFile> fileAt(long offset) {
        return files.stream()
                .filter(file -> offset < Math.min(file.end(), filesEnd))
                .findFirst();
    }
}
