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
    private static final int MIN_PREFETCH_BYTES = 512 * 1024;

    /** Handing over what a smaller record counts costs about as much as decoding it. */
    private static final int MIN_DECODE_AHEAD_BYTES = 128;

    private static final Duration POLL = Duration.ofMillis(2);
    /** After this long without a batch, the backlog has ended or the second thread waits for the caller. */
    private static final Duration TAKE_TIMEOUT = Duration.ofMillis(10);

    private final KafkaSource consumer;
    private final SharedDecoder decoder;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(new DaemonThreadFactory("tally-prefetch"));
    private final List<Runnable> deferred = new ArrayList<>();
    private final FetchQueue fetched = new FetchQueue();
    private @Nullable CompletableFuture<Void> prefetch;
    private CompletableFuture<Boolean> callerWaits = CompletableFuture.completedFuture(true);
    private Set<Partition> prefetchedPartitions = Set.of();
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
                fetched.drop(batch -> partitions.contains(batch.partition()));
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
        boolean prefetching =
                prefetch != null && !prefetch.isDone() && deferred.isEmpty() && wanted.equals(prefetchedPartitions);
        List<KafkaPartitionRecords> ready = prefetching ? fetched.takeUnlessFull(TAKE_TIMEOUT) : List.of();
        return List.copyOf(ready.isEmpty() ? pollDirectly(wanted, timeout) : ready);
    }

    private List<KafkaPartitionRecords> pollDirectly(Set<Partition> wanted, Duration timeout) {
        try {
            if (prefetch == null) {
                fetched.add(consumer.fetch(wanted, timeout));
            } else {
                awaitConsumer(prefetch);
            }
        } catch (RuntimeException e) {
            fetched.drop(batch -> true);
            deferred.clear();
            throw e;
        }
        List<KafkaPartitionRecords> batches = fetched.take();
        if (FetchQueue.bytes(batches) >= MIN_PREFETCH_BYTES && !wanted.isEmpty() && !rebalanced) {
            prefetchedPartitions = wanted;
            callerWaits = new CompletableFuture<>();
            prefetch = CompletableFuture.runAsync(() -> fetchAhead(wanted), thread);
        }
        rebalanced = false;
        return batches;
    }

    private void fetchAhead(Set<Partition> wanted) {
        List<KafkaPartitionRecords> surplus;
        do {
            List<KafkaPartitionRecords> batches = consumer.fetch(wanted, POLL);
            if (!batches.isEmpty()) {
                fetched.add(batches);
            }
            surplus = fetched.ifFull();
        } while (surplus.isEmpty() && !callerWaits.isDone());
        for (KafkaPartitionRecords batch : surplus) {
            if (batch.bytesPerRecord() >= MIN_DECODE_AHEAD_BYTES && !callerWaits.isDone()) {
                decoder.decodeAhead(batch, callerWaits::isDone);
            }
        }
    }

    private void awaitConsumer(CompletableFuture<Void> polling) {
        callerWaits.complete(true);
        prefetch = null;
        try {
            polling.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        runDeferred();
    }

    @Override
    public void seek(Partition partition, long offset, int epoch) {
        runOrDefer(() -> {
            fetched.drop(batch -> batch.partition().equals(partition));
            consumer.seek(partition, offset, epoch);
        });
    }

    @Override
    public void commit(Map<Partition, Long> offsets, boolean wait) {
        runOrDefer(() -> consumer.commit(offsets, wait));
    }

    private void runOrDefer(Runnable call) {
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
            if (prefetch != null) {
                prefetch.exceptionally(ignored -> null).join();
            }
            runDeferred();
        } finally {
            thread.shutdown();
        }
    }
}
