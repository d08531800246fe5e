package dev.tally.ingest.loop;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.flush.BatchFlusher;
import dev.tally.ingest.flush.BatchLimits;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.flush.MaintenanceScheduler;
import dev.tally.ingest.flush.MicroBatch;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.FencedException;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RecordSource;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.read.FormatGuard;
import dev.tally.ingest.read.PartitionCursor;
import dev.tally.ingest.read.RecordReader;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.Resumer;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * The poll loop. It fills one batch while the last is written, and commits a batch once every shard has confirmed it.
 * After any failure it drops all that is unflushed and resumes from what the shards hold. One thread calls it.
 */
public final class PollLoop implements RecordSource.Listener {
    /** What the loop works with. {@code ticker} gives milliseconds and never steps back. */
    public record Parts(
            Shards shards,
            TopicLog log,
            RecordSource source,
            DeadLetterSink deadLetters,
            MappingDecoders mappings,
            MaintenanceScheduler maintenance,
            IngestMeters meters,
            BackgroundExecutor background,
            InstantSource clock,
            LongSupplier ticker) {}

    private static final Duration BUSY_POLL = Duration.ofMillis(5);
    private static final Duration IDLE_POLL = Duration.ofMillis(100);
    /** How long a rebalance waits for each flush. Giving up is safe: the new owner resumes from the shards. */
    private static final Duration HAND_OVER = Duration.ofSeconds(2);

    private static final Duration LAST_FLUSH = Duration.ofSeconds(8);
    private static final long BEHIND_RECORDS = 5_000;

    private final Parts parts;
    private final BatchLimits limits;
    private final RecordSource source;
    private final BackgroundTask task;
    private final Resumer resumer;
    private final BatchFlusher flusher;
    private final RecordReader reader;
    private final FlushSchedule schedule;
    private final FormatGuard guard;
    private final PartitionProgress progress = new PartitionProgress();

    private final Set<Partition> assigned = new LinkedHashSet<>();
    private final Map<Partition, PartitionCursor> cursors = new LinkedHashMap<>();
    private final Deque<PartitionRecords> unread = new ArrayDeque<>();
    private MicroBatch filling;
    private MicroBatch spare;
    /** The offsets of the last flush, if it went to every shard. */
    private Map<Partition, Long> inEveryShard = Map.of();

    private boolean joined;
    private boolean handingOver;

    /** With {@code guardFormat}, a new store whose first records are all bad stops rather than rejects them. */
    public PollLoop(Parts parts, BatchLimits limits, boolean guardFormat) {
        this.parts = parts;
        this.limits = limits;
        source = parts.source();
        task = new BackgroundTask(parts.background(), this::recover);
        resumer = new Resumer(parts.shards(), parts.log(), parts.mappings());
        flusher = new BatchFlusher(parts, limits);
        reader = new RecordReader(parts.shards().layout().sharding(), parts.mappings(), parts.log());
        schedule = new FlushSchedule(limits, now());
        guard = new FormatGuard(guardFormat);
        filling = newBatch(parts.shards(), limits);
        spare = newBatch(parts.shards(), limits);
    }

    private static MicroBatch newBatch(Shards shards, BatchLimits limits) {
        return new MicroBatch(new Batch(
                shards.layout().periods(), shards.layout().shards(), limits.shardLimit(), limits.textLimit()));
    }

    public void step() {
        if (task.finish(filling.isFull() ? IDLE_POLL : Duration.ZERO)) {
            dropHeldCursors();
            if (cursors.size() < assigned.size() && schedule.isResumeDue(now())) {
                startResume();
            } else if (isFlushDue()) {
                startFlush(false);
            }
        }
        try {
            if (filling.isFull()) {
                unread.addAll(source.poll(Set.of(), Duration.ZERO));
            } else if (unread.isEmpty()) {
                boolean busy = task.isRunning() || hasUnflushedProgress();
                unread.addAll(source.poll(readable(), busy ? BUSY_POLL : IDLE_POLL));
            }
            while (!unread.isEmpty() && read(unread.getFirst())) {
                unread.removeFirst();
            }
        } catch (UnavailableException e) {
            recover(e);
        }
    }

    private Set<Partition> readable() {
        return cursors.values().stream()
                .filter(cursor -> !cursor.isHeld())
                .map(cursor -> cursor.partition)
                .collect(Collectors.toSet());
    }

    /** Returns whether the slice is done with. */
    private boolean read(PartitionRecords slice) {
        PartitionCursor cursor = cursors.get(slice.partition());
        if (cursor == null || cursor.isHeld()) {
            return true;
        }
        try {
            return reader.read(slice, cursor, filling, parts.maintenance().expiryHorizon());
        } catch (FencedException e) {
            throw e;
        } catch (UnavailableException e) {
            cursor.hold();
            progress.held(cursor.partition, e);
            return true;
        }
    }

    private void dropHeldCursors() {
        if (cursors.values().removeIf(cursor -> cursor.isHeld() && !cursor.hasUnflushedProgress())) {
            schedule.resumeLater(now());
        }
    }

    private void startResume() {
        Set<Partition> waiting = new LinkedHashSet<>(assigned);
        waiting.removeAll(cursors.keySet());
        task.start(() -> resumer.resume(waiting), result -> {
            schedule.resumed(now(), cursors.isEmpty());
            result.ready().forEach((partition, history) -> {
                PartitionCursor cursor = new PartitionCursor(result.snapshot(), partition, history, parts.mappings());
                cursors.put(partition, cursor);
                unread.removeIf(slice -> slice.partition().equals(partition));
                source.seek(partition, cursor.next(), cursor.epoch());
            });
            if (!cursors.keySet().containsAll(waiting)) {
                schedule.resumeLater(now());
            }
            if (result.snapshot().holdsCounts()) {
                guard.disarm();
            }
            if (!result.ready().isEmpty()) {
                parts.meters().resumed();
            }
            progress.resumed(result);
        });
    }

    private boolean isFlushDue() {
        if (cursors.isEmpty()) {
            return false;
        }
        if (reader.sawReadable()) {
            guard.disarm();
        }
        if (filling.isFull() || (hasCaughtUp() && !isAnnounced())) {
            return true;
        }
        if (guard.holdsBack(filling.letters) && !hasCaughtUp()) {
            return false;
        }
        return hasUnflushedProgress() ? schedule.isFlushDue(now(), isBehind()) : schedule.isAdvanceDue(now());
    }

    private void startFlush(boolean last) {
        limits.checkWindows(cursors.values().stream()
                .mapToLong(PartitionCursor::windowBytes)
                .sum());
        long started = now();
        // A held partition is about to be resumed from its lowest shard, and may be waiting for just that to rise.
        boolean toEveryShard = last
                || cursors.values().stream().anyMatch(PartitionCursor::isHeld)
                || schedule.isAdvanceDue(started)
                || (hasCaughtUp() && !isAnnounced());
        boolean idle = !hasUnflushedProgress();
        boolean large = filling.isFull() || isBehind() || !isAnnounced();
        MicroBatch batch = filling;
        boolean objected = guard.holdsBack(batch.letters) && guard.exceedsThreshold(batch.letters);
        List<BatchFlusher.ReadPosition> read = cursors.values().stream()
                .map(cursor -> cursor.handOver(toEveryShard))
                .toList();
        filling = spare;
        filling.clear();
        spare = batch;
        schedule.flushStarted(started, toEveryShard);
        task.start(
                () -> {
                    // Another worker may have counted something since this one resumed.
                    if (objected && !new StoreSnapshot(parts.shards(), parts.log()).holdsCounts()) {
                        throw guard.refusal(batch.letters);
                    }
                    return flusher.write(batch, read, toEveryShard);
                },
                confirmed -> {
                    progress.flushed(confirmed, toEveryShard);
                    source.commit(confirmed, handingOver);
                    inEveryShard = toEveryShard ? confirmed : Map.of();
                    schedule.flushEnded(now() - started, idle, large);
                    guard.flushed(batch.letters);
                    if (objected) {
                        guard.disarm();
                    }
                });
    }

    private void recover(UnavailableException failure) {
        progress.failed(failure);
        abandon();
        schedule.resumeAfterFailure(now());
    }

    /** Drops all that is unflushed. */
    public void abandon() {
        task.abandon();
        cursors.clear();
        unread.clear();
        filling.clear();
    }

    @Override
    public void assigned(Collection<Partition> partitions) {
        joined = true;
        if (assigned.addAll(partitions)) {
            schedule.resumeNow(now());
        }
        progress.own(assigned);
    }

    @Override
    public void revoked(Collection<Partition> partitions, boolean orderly) {
        if (partitions.isEmpty()) {
            return;
        }
        // The batch mixes all partitions, so those that stay are resumed too unless it is flushed.
        if (!orderly || !flushAll(HAND_OVER)) {
            abandon();
        }
        assigned.removeAll(partitions);
        cursors.keySet().removeAll(partitions);
        unread.removeIf(slice -> partitions.contains(slice.partition()));
        progress.own(assigned);
        progress.left(partitions);
    }

    /** Flushes and commits what has been read. What cannot be flushed stays in Kafka for the next worker. */
    public void finish() {
        if (isSettled() && !hasUnflushedProgress() && inEveryShard.keySet().equals(cursors.keySet())) {
            source.commit(inEveryShard, true);
        } else {
            flushAll(LAST_FLUSH);
        }
    }

    private boolean flushAll(Duration patience) {
        handingOver = true;
        try {
            if (cursors.isEmpty() || !task.finish(patience) || cursors.isEmpty()) {
                return false;
            }
            if (!reader.sawReadable() && guard.holdsBack(filling.letters)) {
                return false;
            }
            startFlush(true);
            return task.finish(patience);
        } finally {
            handingOver = false;
        }
    }

    /** Whether each of this worker's partitions is stopped, or flushed as far as it reached at its resume. */
    public boolean isSettled() {
        return joined
                && !task.isRunning()
                && isAnnounced()
                && assigned.stream().allMatch(each -> cursors.containsKey(each) || progress.isStopped(each));
    }

    /** Safe to read from any thread. */
    public PartitionProgress progress() {
        return progress;
    }

    private boolean hasUnflushedProgress() {
        return cursors.values().stream().anyMatch(PartitionCursor::hasUnflushedProgress);
    }

    private boolean hasCaughtUp() {
        return cursors.values().stream().allMatch(cursor -> cursor.isCaughtUp() || cursor.isHeld());
    }

    private boolean isAnnounced() {
        return cursors.values().stream().allMatch(cursor -> cursor.isAnnounced() || cursor.isHeld());
    }

    private boolean isBehind() {
        long lag = cursors.values().stream()
                .filter(cursor -> !cursor.isHeld())
                .mapToLong(cursor -> Math.max(0, cursor.shardPositions.knownEnd() - cursor.next()))
                .sum();
        return lag > BEHIND_RECORDS;
    }

    private long now() {
        return parts.ticker().getAsLong();
    }
}
