package dev.tally.collect;

import dev.tally.fault.TallyException;
import dev.tally.kafka.KafkaSettings;
import dev.tally.publish.producer.Relay;
import dev.tally.support.ThrottledLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that empties the spool into Kafka, and waits out every failure. */
final class SpoolSender implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolSender.class);
    /** Between transactions, unless much is waiting. */
    private static final Duration PACE = Duration.ofMillis(100);

    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final Duration ADOPTION = Duration.ofSeconds(5);
    private static final Duration LAST_CHANCE = Duration.ofSeconds(5);

    private final KafkaSettings kafka;
    private final Spool spool;
    private final ThrottledLog throttledLog = new ThrottledLog();
    private final LongAdder sentEvents = new LongAdder();
    private final Thread thread = new Thread(this::work, "tally-sender");
    private volatile boolean finishing;
    private volatile boolean ended;
    private volatile boolean connected;
    private boolean ownWasTried;
    /** Lowered only until the refused stretch is through, so that a raised limit applies at once. */
    private long mostBytes = Long.MAX_VALUE;

    private long adoptedNanos = System.nanoTime();

    SpoolSender(KafkaSettings kafka, Spool spool) {
        this.kafka = kafka;
        this.spool = spool;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    private void work() {
        while (!isDone()) {
            try {
                SpoolRun run = spool.first();
                settleAllBut(run);
                if (!spool.isOwn(run) && run.isFinished()) {
                    spool.remove(run);
                } else {
                    Relay.use(kafka, run.route(), relay -> pump(run, relay));
                }
            } catch (Relay.TooLarge e) {
                mostBytes = e.mostBytes();
            } catch (TallyException e) {
                waitOut(String.valueOf(e.getMessage()));
            } catch (IOException | RuntimeException e) {
                LOG.debug("The sender failed", e);
                waitOut(e.toString());
            } catch (Error e) {
                // The thread's end would leave accepted events in the spool, with no word of it.
                waitOut(e.toString());
            }
        }
    }

    /** A transaction that another run has left open would hide what became of this one's last. */
    private void settleAllBut(SpoolRun run) {
        for (SpoolRun other : spool.unsettled()) {
            if (!other.equals(run)) {
                Relay.use(kafka, other.route(), relay -> other.noteSettled(true));
            }
        }
    }

    private boolean isDone() {
        return ended || (finishing && spool.isFinished());
    }

    private void pump(SpoolRun run, Relay relay) {
        try {
            run.noteSettled(true);
            if (!spool.isOwn(run) || ownWasTried) {
                spool.advance(run, relay.find(run.sent()));
            }
            connected = true;
            while (!isDone() && spool.first().equals(run) && (spool.isOwn(run) || !run.isFinished())) {
                if (run.unsentBytes() > 0) {
                    sendSome(run, relay);
                }
                if (spool.isOwn(run) && run.unsentBytes() < SpoolRun.STRETCH_BYTES / 2) {
                    idle();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void sendSome(SpoolRun run, Relay relay) throws IOException {
        SpoolRun.Stretch stretch = run.read(relay.limit()).only(relay::lacks);
        ownWasTried |= spool.isOwn(run);
        List<Relay.Event> events = spool.setAside(run, stretch, mostBytes);
        run.noteSettled(false);
        spool.advance(run, relay.send(events, stretch.end()));
        run.noteSettled(true);
        mostBytes = Long.MAX_VALUE;
        sentEvents.add(events.size());
        throttledLog.resolve("Sending to Kafka again");
    }

    private void idle() {
        LockSupport.parkNanos(finishing ? 0 : PACE.toNanos());
        adoptIfDue();
    }

    private void adoptIfDue() {
        if (System.nanoTime() - adoptedNanos > ADOPTION.toNanos()) {
            adoptedNanos = System.nanoTime();
            try {
                spool.adopt();
            } catch (IOException | TallyException e) {
                LOG.warn("Cannot take over another collector's events: {}", e.getMessage());
            }
        }
    }

    private void waitOut(String trouble) {
        connected = false;
        if (!ended) {
            throttledLog.warn("Events wait in the spool: " + trouble);
            LockSupport.parkNanos(RETRY.toNanos());
            // The trouble may be an ended collector's open transaction.
            adoptIfDue();
        }
    }

    boolean isConnected() {
        return connected;
    }

    long sentEvents() {
        return sentEvents.sum();
    }

    /** Gives Kafka a few seconds to take the rest. A transaction that is cut here is settled by the next start. */
    @Override
    public void close() {
        finishing = true;
        LockSupport.unpark(thread);
        try {
            if (connected || !spool.isFinished()) {
                thread.join(LAST_CHANCE.toMillis());
            }
            ended = true;
            thread.interrupt();
            thread.join(RETRY.toMillis());
        } catch (InterruptedException e) {
            ended = true;
            Thread.currentThread().interrupt();
        }
    }
}
