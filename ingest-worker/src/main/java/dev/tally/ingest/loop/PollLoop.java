package dev.tally.ingest.loop;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.flush.BatchFlusher;
import dev.tally.ingest.flush.BatchLimits;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.flush.MaintenanceScheduler;
import dev.tally.ingest.flush.MicroBatch;
import dev.tally.ingest.flush.ReadPosition;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.FencedException;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RecordSource;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.loop.OwnedPartition.State;
import dev.tally.ingest.read.FormatGuard;
import dev.tally.ingest.read.PartitionCursor;
import dev.tally.ingest.read.RecordReader;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.Resumer;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;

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
    private final Assignment assignment = new Assignment();
    private final PartitionProgress progress = new PartitionProgress(assignment);

    private final Deque<PartitionRecords> unread = new ArrayDeque<>();
    private MicroBatch filling;
    private MicroBatch spare;
    private boolean handingOver;

    /** With {@code guardFormat}, a new store whose first records are all bad stops rather than rejects them. */
    public PollLoop(Parts parts, BatchLimits limits, boolean guardFormat) {
        this.parts = parts;
        this.limits = limits;
        source = parts.source();
        task = new BackgroundTask(parts.background(), this::recover);
        resumer = new Resumer(parts.shards(), parts.log(), parts.mappings());
        flusher = new BatchFlusher(
                parts.shards(),
                parts.log(),
                parts.deadLetters(),
                parts.maintenance(),
                parts.meters(),
                parts.clock(),
                limits);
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
            if (assignment.dropFlushedBlockedCursors()) {
                schedule.resumeLater(now());
            }
            if (assignment.any(each -> !each.hasCursor()) && schedule.isResumeDue(now())) {
                startResume();
            } else if (isFlushDue()) {
                startFlush(false);
            }
        }
        try {
            if (filling.isFull()) {
                unread.addAll(source.poll(Set.of(), Duration.ZERO));
            } else if (unread.isEmpty()) {
                boolean busy = task.isRunning() || assignment.hasUnflushedProgress();
                unread.addAll(source.poll(assignment.where(OwnedPartition::isReadable), busy ? BUSY_POLL : IDLE_POLL));
            }
            while (!unread.isEmpty() && read(unread.getFirst())) {
                unread.removeFirst();
            }
        } catch (UnavailableException e) {
            recover(e);
        }
    }

    /** Returns whether the records are done with. */
    private boolean read(PartitionRecords records) {
        OwnedPartition owned = assignment.all().get(records.partition());
        if (owned == null || !owned.isReadable()) {
            return true;
        }
        parts.maintenance().prepare(filling.sums);
        try {
            return reader.read(
                    records, owned.cursor(), filling, parts.maintenance().expiryHorizon());
        } catch (FencedException e) {
            throw e;
        } catch (UnavailableException e) {
            progress.block(owned, e);
            return true;
        }
    }

    private void startResume() {
        Set<Partition> waiting = assignment.where(each -> !each.hasCursor());
        task.start(() -> resume(waiting), result -> {
            schedule.resumed(now(), !assignment.any(OwnedPartition::hasCursor));
            result.ready().forEach((partition, history) -> {
                PartitionCursor cursor = new PartitionCursor(result.snapshot(), partition, history, parts.mappings());
                progress.resume(cursor, result.snapshot().offsets(partition).lowest());
                unread.removeIf(records -> records.partition().equals(partition));
                source.seek(partition, cursor.next(), cursor.epoch());
            });
            if (!result.ready().keySet().containsAll(waiting)) {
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

    private Resumer.Result resume(Set<Partition> waiting) {
        Resumer.Result result = resumer.resume(waiting);
        if (result.awaitsPurge()) {
            parts.maintenance().requestPurge();
        }
        parts.maintenance()
                .resumed(result.snapshot().states().stream()
                        .map(ShardState::inventory)
                        .toList());
        return result;
    }

    private boolean isFlushDue() {
        if (!assignment.any(OwnedPartition::hasCursor)) {
            return false;
        }
        if (reader.sawReadable()) {
            guard.disarm();
        }
        if (filling.isFull() || hasJustCaughtUp()) {
            return true;
        }
        if (guard.holdsBack(filling.letters) && !assignment.isReadToEnd()) {
            return false;
        }
        return assignment.hasUnflushedProgress()
                ? schedule.isFlushDue(now(), isBehind())
                : schedule.isAdvanceDue(now());
    }

    private void startFlush(boolean last) {
        limits.checkWindows(assignment
                .withCursors()
                .mapToLong(each -> each.cursor().windowBytes())
                .sum());
        long started = now();
        // A blocked partition is about to be resumed from its lowest shard, and may be waiting for just that to rise.
        boolean toEveryShard =
                last || assignment.any(State.BLOCKED) || schedule.isAdvanceDue(started) || hasJustCaughtUp();
        boolean idle = !assignment.hasUnflushedProgress();
        boolean large = filling.isFull() || isBehind() || assignment.any(State.CATCHING_UP);
        MicroBatch batch = filling;
        boolean tooManyRejects = guard.holdsBack(batch.letters) && guard.exceedsThreshold(batch.letters);
        List<ReadPosition> read = assignment
                .withCursors()
                .map(each -> each.handOver(toEveryShard))
                .toList();
        filling = spare;
        filling.clear();
        spare = batch;
        schedule.flushStarted(started, toEveryShard);
        task.start(
                () -> {
                    // Another worker may have counted something since this one resumed.
                    if (tooManyRejects && !new StoreSnapshot(parts.shards(), parts.log()).holdsCounts()) {
                        throw guard.refusal(batch.letters);
                    }
                    return flusher.write(batch, read, toEveryShard);
                },
                confirmed -> {
                    progress.flushed(confirmed, toEveryShard);
                    source.commit(confirmed, handingOver);

                    schedule.flushEnded(now() - started, idle, large);
                    guard.flushed(batch.letters);
                    if (tooManyRejects) {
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
        assignment.withCursors().forEach(OwnedPartition::dropCursor);
        unread.clear();
        filling.clear();
    }

    @Override
    public void assigned(Collection<Partition> partitions) {
        if (assignment.add(partitions)) {
            schedule.resumeNow(now());
        }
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
        assignment.remove(partitions);
        unread.removeIf(records -> partitions.contains(records.partition()));

        progress.revoked();
    }

    /** Flushes and commits what has been read. What cannot be flushed stays in Kafka for the next worker. */
    public void finish() {
        if (isSettled()
                && !assignment.hasUnflushedProgress()
                && assignment.withCursors().allMatch(each -> each.inEveryShard == each.confirmed)) {
            source.commit(progress.confirmed(OwnedPartition::hasCursor), true);
        } else {
            flushAll(LAST_FLUSH);
        }
    }

    private boolean flushAll(Duration timeout) {
        handingOver = true;
        try {
            // The task that is waited for may fail, which drops the cursors.
            if (!assignment.any(OwnedPartition::hasCursor)
                    || !task.finish(timeout)
                    || !assignment.any(OwnedPartition::hasCursor)) {
                return false;
            }
            if (!reader.sawReadable() && guard.holdsBack(filling.letters)) {
                return false;
            }
            startFlush(true);
            return task.finish(timeout);
        } finally {
            handingOver = false;
        }
    }

    /** Whether each of this worker's partitions is stopped, or flushed as far as it reached at its resume. */
    public boolean isSettled() {
        return assignment.hasJoined()
                && !task.isRunning()
                && !assignment.any(State.RESUMING)
                && !assignment.any(State.CATCHING_UP);
    }

    /** Safe to read from any thread. */
    public PartitionProgress progress() {
        return progress;
    }

    private boolean hasJustCaughtUp() {
        return assignment.any(State.CATCHING_UP) && assignment.isReadToEnd();
    }

    private boolean isBehind() {
        return assignment.lag() > BEHIND_RECORDS;
    }

    private long now() {
        return parts.ticker().getAsLong();
    }
}
