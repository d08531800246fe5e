package dev.tally.kafka;

import dev.tally.support.HeapBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Batches that have been polled and not yet handed to the poll loop. Thread-safe. */
final class FetchQueue {

    private final List<KafkaPartitionRecords> batches = new ArrayList<>();
    private long bytes;

    synchronized void add(List<KafkaPartitionRecords> more) {
        batches.addAll(more);
        bytes += bytes(more);
        notifyAll();
    }

    static long bytes(List<KafkaPartitionRecords> batches) {
        long sum = 0;
        for (KafkaPartitionRecords batch : batches) {
            sum += batch.bytes();
        }
        return sum;
    }

    /** Nothing while there is room. Once there is none, {@link #takeUnlessFull} leaves the batches to this caller. */
    synchronized List<KafkaPartitionRecords> ifFull() {
        return bytes < HeapBudget.PREFETCH ? List.of() : List.copyOf(batches);
    }

    /** Waits a while for a first batch. */
    synchronized List<KafkaPartitionRecords> takeUnlessFull(Duration timeout) {
        if (batches.isEmpty()) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, timeout.toNanos());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        return bytes < HeapBudget.PREFETCH ? take() : List.of();
    }

    synchronized List<KafkaPartitionRecords> take() {
        List<KafkaPartitionRecords> all = List.copyOf(batches);
        batches.clear();
        bytes = 0;
        return all;
    }

    synchronized void drop(Predicate<KafkaPartitionRecords> unwanted) {
        batches.removeIf(unwanted);
        bytes = bytes(batches);
    }
}
