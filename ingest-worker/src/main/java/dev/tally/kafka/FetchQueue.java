package dev.tally.kafka;

import dev.tally.support.HeapBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Slices that have been polled and not yet handed to the poll loop. Thread-safe. */
final class FetchQueue {

    private final List<KafkaPartitionRecords> slices = new ArrayList<>();
    private long bytes;

    synchronized void add(List<KafkaPartitionRecords> more) {
        slices.addAll(more);
        bytes += bytes(more);
        notifyAll();
    }

    static long bytes(List<KafkaPartitionRecords> slices) {
        long sum = 0;
        for (KafkaPartitionRecords slice : slices) {
            sum += slice.bytes();
        }
        return sum;
    }

    /** Nothing while there is room. Once there is none, {@link #takeUnlessFull} leaves the slices to this caller. */
    synchronized List<KafkaPartitionRecords> ifFull() {
        return bytes < HeapBudget.PREFETCH ? List.of() : List.copyOf(slices);
    }

    /** Waits a while for a first slice. */
    synchronized List<KafkaPartitionRecords> takeUnlessFull(Duration patience) {
        if (slices.isEmpty()) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, patience.toNanos());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        return bytes < HeapBudget.PREFETCH ? take() : List.of();
    }

    synchronized List<KafkaPartitionRecords> take() {
        List<KafkaPartitionRecords> all = List.copyOf(slices);
        slices.clear();
        bytes = 0;
        return all;
    }

    synchronized void drop(Predicate<KafkaPartitionRecords> unwanted) {
        slices.removeIf(unwanted);
        bytes = bytes(slices);
    }
}
