package dev.tally.collect;

import dev.tally.fault.TallyException;
import dev.tally.kafka.KafkaSettings;
import dev.tally.publish.producer.CollectedEventSender;
import dev.tally.support.ThrottledLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that empties the spool into Kafka, and retries after every failure. */
final class SpoolSender implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolSender.class);
    /** Between transactions, unless much is waiting. */
    private static final Duration SEND_INTERVAL = Duration.ofMillis(100);

    private static final Duration RETRY_BACKOFF = Duration.ofSeconds(1);
    private static final Duration ADOPTION_INTERVAL = Duration.ofSeconds(5);
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(5);

    private final KafkaSettings kafka;
    private final Spool spool;
    private final ThrottledLog throttledLog = new ThrottledLog();
    private final LongAdder sentEvents = new LongAdder();
    private final Thread thread = new Thread(this::sendLoop, "tally-sender");
    private volatile boolean closing;
    private volatile boolean stopped;
    private volatile boolean connected;
    private boolean ownRunWasSent;
    /** Lowered only until the refused batch is sent, so that a raised limit applies at once. */
    private long maxEventBytes = Long.MAX_VALUE;

    private long lastAdoptionNanos = System.nanoTime();

    SpoolSender(KafkaSettings kafka, Spool spool) {
        this.kafka = kafka;
        this.spool = spool;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    private void sendLoop() {
        while (!isDone()) {
            try {
                SpoolRun run = spool.nextRunToSend();
                closeTransactionsExcept(run);
                if (!spool.isOwn(run) && run.isFinished()) {
                    spool.remove(run);
                } else {
                    CollectedEventSender.use(kafka, run.route(), sender -> sendRun(run, sender));
                }
            } catch (CollectedEventSender.EventTooLargeException e) {
                maxEventBytes = e.maxBytes();
            } catch (TallyException e) {
                backOff(String.valueOf(e.getMessage()));
            } catch (IOException | RuntimeException e) {
                LOG.debug("The sender failed", e);
                backOff(e.toString());
            } catch (Error e) {
                // The thread's end would leave accepted events in the spool, silently.
                backOff(e.toString());
            }
        }
    }

    /** A transaction that another run has left open would hide what became of this one's last. */
    private void closeTransactionsExcept(SpoolRun run) {
        for (SpoolRun other : spool.runsWithOpenTransaction()) {
            if (!other.equals(run)) {
                CollectedEventSender.use(kafka, other.route(), sender -> other.setTransactionClosed(true));
            }
        }
    }

    private boolean isDone() {
        return stopped || (closing && spool.isFinished());
    }

    private void sendRun(SpoolRun run, CollectedEventSender sender) {
        try {
            run.setTransactionClosed(true);
            if (!spool.isOwn(run) || ownRunWasSent) {
                spool.advance(run, sender.recover(run.sent()));
            }
            connected = true;
            while (!isDone() && spool.nextRunToSend().equals(run) && (spool.isOwn(run) || !run.isFinished())) {
                if (run.unsentBytes() > 0) {
                    sendBatch(run, sender);
                }
                if (spool.isOwn(run) && run.unsentBytes() < SpoolRun.BATCH_BYTES / 2) {
                    idle();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void sendBatch(SpoolRun run, CollectedEventSender sender) throws IOException {
        SpoolRun.EventBatch batch = run.read(sender.limit()).filter(sender::isMissing);
        ownRunWasSent |= spool.isOwn(run);
        List<CollectedEventSender.Event> events = spool.setAside(run, batch, maxEventBytes);
        run.setTransactionClosed(false);
        spool.advance(run, sender.send(events, batch.end()));
        run.setTransactionClosed(true);
        maxEventBytes = Long.MAX_VALUE;
        sentEvents.add(events.size());
        throttledLog.resolve("Sending to Kafka again");
    }

    private void idle() {
        LockSupport.parkNanos(closing ? 0 : SEND_INTERVAL.toNanos());
        adoptIfDue();
    }

    private void adoptIfDue() {
        if (System.nanoTime() - lastAdoptionNanos > ADOPTION_INTERVAL.toNanos()) {
            lastAdoptionNanos = System.nanoTime();
            try {
                spool.adoptOrphanedRuns();
            } catch (IOException | TallyException e) {
                LOG.warn("Cannot take over another collector's events: {}", e.getMessage());
            }
        }
    }

    private void backOff(String problem) {
        connected = false;
        if (!stopped) {
            throttledLog.warn("Events wait in the spool: " + problem);
            LockSupport.parkNanos(RETRY_BACKOFF.toNanos());
            // The cause may be an ended collector's open transaction.
            adoptIfDue();
        }
    }

    boolean isConnected() {
        return connected;
    }

    long sentEvents() {
        return sentEvents.sum();
    }

    /** Gives Kafka a few seconds to take the rest. A transaction that is cut here is completed or aborted at the next start. */
    @Override
    public void close() {
        closing = true;
        LockSupport.unpark(thread);
        try {
            if (connected || !spool.isFinished()) {
                thread.join(SHUTDOWN_TIMEOUT.toMillis());
            }
            stopped = true;
            thread.interrupt();
            thread.join(RETRY_BACKOFF.toMillis());
        } catch (InterruptedException e) {
            stopped = true;
            Thread.currentThread().interrupt();
        }
    }
}
