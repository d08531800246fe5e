package dev.tally.worker;

import dev.tally.event.Partition;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.loop.PollLoop;
import dev.tally.ingest.loop.WorkerLiveness;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.recount.ArchiveBackedLog;
import dev.tally.recount.ArchiveBackedSource;
import dev.tally.recount.RecordStorage;
import dev.tally.store.shard.Shards;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/** Counts the archive and Kafka into some shards, outside the group, up to given offsets. */
record LogCounter(
        WorkerSettings settings,
        RecordStorage records,
        DeadLetterSink deadLetters,
        IngestMeters meters,
        BooleanSupplier stopRequested) {

    /**
     * Returns whether every shard got as far as this log leads.
     *
     * @param progress takes the number of offsets that remain
     */
    boolean count(Shards shards, ArchiveBackedLog log, TopicLog.Bounds target, LongConsumer progress) {
        try (CountingLoop counting = new CountingLoop(settings, shards, meters, new WorkerLiveness(System::nanoTime));
                ArchiveBackedSource source = new ArchiveBackedSource(log, settings.kafka())) {
            return counting.run(
                    log,
                    source,
                    deadLetters,
                    records.mappings(settings.mapping(), shards.layout().zone()),
                    loop -> isFlushedUpTo(target, source, loop, progress)
                            && isReached(new StoreSnapshot(shards, log), target, source),
                    loop -> stopRequested.getAsBoolean()
                            || !loop.progress().stopped().isEmpty());
        }
    }

    /** Reports the progress, and flushes to every shard once no offset is left. */
    private static boolean isFlushedUpTo(
            TopicLog.Bounds target, ArchiveBackedSource source, PollLoop loop, LongConsumer progress) {
        Map<Partition, Long> confirmed = loop.progress().confirmed();
        if (!confirmed.keySet().containsAll(target.extents().keySet())) {
            return false;
        }
        long remaining = remaining(target, source, confirmed);
        progress.accept(remaining);
        if (remaining > 0) {
            return false;
        }
        loop.finish();
        return true;
    }

    private static long remaining(TopicLog.Bounds target, ArchiveBackedSource source, Map<Partition, Long> confirmed) {
        return target.extents().entrySet().stream()
                .mapToLong(end -> Math.min(end.getValue().end(), source.stopOffset(end.getKey()))
                        - confirmed.getOrDefault(end.getKey(), end.getValue().start()))
                .filter(offsets -> offsets > 0)
                .sum();
    }

    private static boolean isReached(StoreSnapshot snapshot, TopicLog.Bounds target, ArchiveBackedSource source) {
        return target.extents().entrySet().stream()
                .filter(end -> snapshot.has(end.getKey()))
                .allMatch(end -> {
                    Partition partition = end.getKey();
                    return source.stopOffset(partition) < end.getValue().end()
                            ? snapshot.offsets(partition).lowest() >= source.stopOffset(partition)
                            : snapshot.isCountedUpTo(partition, end.getValue().end());
                });
    }
}
