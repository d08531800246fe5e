package dev.tally.worker;

import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.flush.BatchLimits;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.flush.MaintenanceScheduler;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.RecordSource;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.loop.PollLoop;
import dev.tally.ingest.loop.WorkerLiveness;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.store.shard.Shards;
import dev.tally.support.HeapBudget;
import dev.tally.support.RepeatingTask;
import dev.tally.support.ThrottledLog;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drives a {@link PollLoop} from one source into one store, with a writer thread and a maintenance thread. Close the
 * source first, so that a group need not wait for the last maintenance.
 */
final class CountingLoop implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CountingLoop.class);
    private static final Duration MAINTENANCE_INTERVAL = Duration.ofSeconds(2);

    private final WorkerSettings settings;
    private final Shards shards;
    private final IngestMeters meters;
    private final WorkerLiveness liveness;
    private final WriterThread writer;
    private final MaintenanceScheduler maintenance;
    private final RepeatingTask maintenanceThread;
    private final ThrottledLog maintenanceFailures = new ThrottledLog();
    private boolean endedCaughtUp;

    CountingLoop(WorkerSettings settings, Shards shards, IngestMeters meters, WorkerLiveness liveness) {
        this.settings = settings;
        this.shards = shards;
        this.meters = meters;
        this.liveness = liveness;
        writer = new WriterThread(liveness);
        maintenance = new MaintenanceScheduler(shards, InstantSource.system());
        maintenanceThread = new RepeatingTask(
                "tally-maintenance", MAINTENANCE_INTERVAL, MAINTENANCE_INTERVAL, () -> maintain(maintenance::tick));
    }

    /** Counts until either condition holds, then flushes. Returns whether it caught up. */
    boolean run(
            TopicLog log,
            RecordSource source,
            DeadLetterSink deadLetters,
            MappingDecoders mappings,
            Predicate<PollLoop> isCaughtUp,
            Predicate<PollLoop> mustStop) {
        PollLoop loop = new PollLoop(
                new PollLoop.Parts(
                        shards,
                        log,
                        source,
                        deadLetters,
                        mappings,
                        maintenance,
                        meters,
                        writer,
                        InstantSource.system(),
                        () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime())),
                BatchLimits.within(
                        HeapBudget.TOTAL,
                        shards.layout().shards(),
                        settings.flushInterval(),
                        settings.maxFlushInterval()),
                !settings.rejectUnreadable());
        source.subscribe(loop);
        liveness.loopStarted(loop.progress(), maintenance::backlog);
        try {
            boolean caughtUp = false;
            while (!caughtUp && !mustStop.test(loop)) {
                loop.step();
                liveness.stepped();
                caughtUp = isCaughtUp.test(loop);
            }
            if (!caughtUp) {
                maintenance.stop();
            }
            loop.finish();
            endedCaughtUp = caughtUp;
            return caughtUp;
        } finally {
            liveness.loopEnded();
            loop.abandon();
        }
    }

    // No count depends on maintenance, so its failure never ends the loop.
    private void maintain(Runnable work) {
        try {
            work.run();
        } catch (UnavailableException e) {
            LOG.debug("Sealing waits", e);
        } catch (TallyException e) {
            maintenanceFailures.warn("Cannot seal: " + e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("Sealing failed", e);
        }
    }

    /** After catching up, first completes the maintenance that is due. */
    @Override
    public void close() {
        try (maintenanceThread) {
            writer.close();
            if (endedCaughtUp) {
                maintain(maintenance::finish);
            }
            maintenance.stop();
        }
    }
}
