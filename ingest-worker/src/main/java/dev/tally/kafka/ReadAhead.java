package dev.tally.kafka;

import dev.tally.event.Partition;
import dev.tally.ingest.Slice;
import dev.tally.ingest.Source;
import dev.tally.support.Daemons;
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
public final class ReadAhead implements Source, AutoCloseable {
    /** A smaller poll is not worth the hand-over. */
    private static final int WORTH_BYTES = 512 * 1024;
    /** Enough to ride out a pause of either thread. */
    private static final int MAX_BYTES = 4 * 1024 * 1024;

    /** Handing over what a smaller record counts costs about as much as decoding it. */
    private static final int WORTH_DECODING_BYTES = 128;

    private static final Duration POLL = Duration.ofMillis(2);

    private final KafkaSource consumer;
    private final SharedDecoder decoder;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(new Daemons("tally-read-ahead"));
    private final List<Runnable> deferred = new ArrayList<>();
    private final List<KafkaSlice> fetched = new ArrayList<>();
    private @Nullable CompletableFuture<Void> ahead;
    private CompletableFuture<Boolean> callerWaits = CompletableFuture.completedFuture(true);
    private boolean rebalanced;

    public ReadAhead(KafkaSource consumer, SharedDecoder decoder) {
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
                fetched.removeIf(slice -> partitions.contains(slice.partition()));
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
    public List<Slice> poll(Set<Partition> wanted, Duration timeout) {
        try {
            if (ahead == null) {
                fetched.addAll(consumer.fetch(wanted, timeout));
            } else {
                awaitConsumer(ahead);
            }
        } catch (RuntimeException e) {
            fetched.clear();
            deferred.clear();
            throw e;
        }
        List<Slice> slices = List.copyOf(fetched);
        boolean backlog = bytes(fetched) >= WORTH_BYTES && !wanted.isEmpty() && !rebalanced;
        fetched.clear();
        rebalanced = false;
        if (backlog) {
            callerWaits = new CompletableFuture<>();
            ahead = CompletableFuture.runAsync(() -> fetchAhead(wanted), thread);
        }
        return slices;
    }

    private void fetchAhead(Set<Partition> wanted) {
        do {
            fetched.addAll(consumer.fetch(wanted, POLL));
        } while (!callerWaits.isDone() && bytes(fetched) < MAX_BYTES);
        for (int i = 0; i < fetched.size() && !callerWaits.isDone(); i++) {
            if (fetched.get(i).bytesARecord() >= WORTH_DECODING_BYTES) {
                decoder.decodeAhead(fetched.get(i), callerWaits::isDone);
            }
        }
    }

    private static long bytes(List<KafkaSlice> slices) {
        return slices.stream().mapToLong(KafkaSlice::bytes).sum();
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
            fetched.removeIf(slice -> slice.partition().equals(partition));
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
