package dev.tally.collect;

import dev.tally.event.IdRange;
import dev.tally.fault.TallyException;
import dev.tally.kafka.KafkaSettings;
import dev.tally.publish.preview.TargetStore;
import dev.tally.support.RepeatingTask;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The store's id ranges, learnt in the background, as a collector may start before the store or while Kafka is down. */
public final class StoreRanges implements Supplier<List<IdRange>>, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StoreRanges.class);
    private static final Duration STARTUP_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(10);

    private final RepeatingTask task;
    private final CountDownLatch firstAttemptDone = new CountDownLatch(1);
    private volatile List<IdRange> ranges;
    private volatile boolean known;

    /** Kafka is asked only if no ranges are configured. */
    public StoreRanges(KafkaSettings kafka, List<IdRange> configured) throws InterruptedException {
        ranges = configured;
        known = !configured.isEmpty();
        task = new RepeatingTask("tally-ranges", Duration.ZERO, RETRY_INTERVAL, () -> fetch(kafka));
        firstAttemptDone.await(STARTUP_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    private void fetch(KafkaSettings kafka) {
        try {
            if (!known) {
                TargetStore.layoutIn(kafka).ifPresent(layout -> {
                    ranges = layout.ranges();
                    known = true;
                });
            }
        } catch (TallyException | KafkaException e) {
            LOG.debug("The store's id ranges are not known yet: {}", e.getMessage());
        } finally {
            firstAttemptDone.countDown();
        }
    }

    /** Empty while they are not known. */
    @Override
    public List<IdRange> get() {
        return ranges;
    }

    @Override
    public void close() {
        task.close();
    }
}
