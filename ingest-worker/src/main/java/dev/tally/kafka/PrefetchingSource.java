package dev.tally.kafka;

import dev.tally.event.Partition;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RecordSource;
import dev.tally.support.DaemonThreadFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * While there is a backlog, polls on a second thread as the caller decodes, and decodes too once it is far enough ahead.
 * The caller cannot tell: its seeks and commits wait for the consumer to be free, and its listener is called only while
 * it is inside {@link #poll}.
 */
public final class PrefetchingSource implements RecordSource, AutoCloseable {
    /** A smaller poll is not worth the hand-over. */
    private static final int WORTH_BYTES = 512 * 1024;

    /** Handing over what a smaller record counts costs about as much as decoding it. */
    private static final int WORTH_DECODING_BYTES = 128;

    private static final Duration POLL = Duration.ofMillis(2);
    /** After this long without a slice, the backlog has ended or the second thread waits for the caller. */
    private static final Duration PATIENCE = Duration.ofMillis(10);

    private final KafkaSource consumer;
    private final SharedDecoder decoder;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(new DaemonThreadFactory("tally-read-ahead"));
    private final List<Runnable> deferred = new ArrayList<>();
    private final FetchQueue fetched = new FetchQueue();
    private @Nullable CompletableFuture<Void> ahead;
    private CompletableFuture<Boolean> callerWaits = CompletableFuture.completedFuture(true);
    private Set<Partition> wantedAhead = Set.of();
    private boolean rebalanced;

    public PrefetchingSource(KafkaSource consumer, SharedDecoder decoder) {
        this.consumer = consumer;
        this.decoder = decoder;
    }

    @Override
    public void subscribe(Listener listener) {
        consumer.subscribe(new Listener() {
            @Override
            public void assigned(Collection<Partition> partitions) {
                beforeRebalance();
                listener.assigned(partitions);
            }

            @Override
            public void revoked(Collection<Partition> partitions, boolean orderly) {
                beforeRebalance();
                fetched.drop(slice -> partitions.contains(slice.partition()));
                listener.revoked(partitions, orderly);
            }
        });
    }

    private void beforeRebalance() {
        callerWaits.join();
        rebalanced = true;
        runDeferred();
    }

    @Override
    public List<PartitionRecords> poll(Set<Partition> wanted, Duration timeout) {
        boolean runsOn = ahead != null && !ahead.isDone() && deferred.isEmpty() && wanted.equals(wantedAhead);
        List<KafkaPartitionRecords> ready = runsOn ? fetched.takeUnlessFull(PATIENCE) : List.of();
        return List.copyOf(ready.isEmpty() ? pollAfresh(wanted, timeout) : ready);
    }

    private List<KafkaPartitionRecords> pollAfresh(Set<Partition> wanted, Duration timeout) {
        try {
            if (ahead == null) {
                fetched.add(consumer.fetch(wanted, timeout));
            } else {
                awaitConsumer(ahead);
            }
        } catch (RuntimeException e) {
            fetched.drop(slice -> true);
            deferred.clear();
            throw e;
        }
        List<KafkaPartitionRecords> slices = fetched.take();
        if (FetchQueue.bytes(slices) >= WORTH_BYTES && !wanted.isEmpty() && !rebalanced) {
            wantedAhead = wanted;
            callerWaits = new CompletableFuture<>();
            ahead = CompletableFuture.runAsync(() -> fetchAhead(wanted), thread);
        }
        rebalanced = false;
        return slices;
    }

    private void fetchAhead(Set<Partition> wanted) {
        List<KafkaPartitionRecords> surplus;
        do {
            List<KafkaPartitionRecords> slices = consumer.fetch(wanted, POLL);
            if (!slices.isEmpty()) {
                fetched.add(slices);
            }
            surplus = fetched.ifFull();
        } while (surplus.isEmpty() && !callerWaits.isDone());
        for (KafkaPartitionRecords slice : surplus) {
            if (slice.bytesARecord() >= WORTH_DECODING_BYTES && !callerWaits.isDone()) {
                decoder.decodeAhead(slice, callerWaits::isDone);
            }
        }
    }

    private void awaitConsumer(CompletableFuture<Void> polling) {
        callerWaits.complete(true);
        ahead = null;
        try {
            polling.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        runDeferred();
    }

    @Override
    public void seek(Partition partition, long offset, int epoch) {
        whenFree(() -> {
            fetched.drop(slice -> slice.partition().equals(partition));
            consumer.seek(partition, offset, epoch);
        });
    }

    @Override
    public void commit(Map<Partition, Long> offsets, boolean wait) {
        whenFree(() -> consumer.commit(offsets, wait));
    }

    private void whenFree(Runnable call) {
        deferred.add(call);
        if (callerWaits.isDone()) {
            runDeferred();
        }
    }

    private void runDeferred() {
        List<Runnable> calls = List.copyOf(deferred);
        deferred.clear();
        calls.forEach(Runnable::run);
    }

    @Override
    public void close() {
        try (consumer) {
            callerWaits.complete(true);
            if (ahead != null) {
                ahead.exceptionally(noLongerMatters -> null).join();
            }
            runDeferred();
        } finally {
            thread.shutdown();
        }
    }
}
