package dev.tally.benchmarks.steady;

import dev.tally.benchmarks.report.Samples;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** Looks for the probes that have been sent, on a thread of its own, and times each until it is readable. */
final class Probes {
    private static final long LOOK_NANOS = Duration.ofMillis(10).toNanos();
    /** The oldest are asked for first, so that a worker that is behind is not also buried in reads. */
    private static final int PROBES_A_LOOK = 50;

    private final Map<String, Long> dueNanos = new ConcurrentHashMap<>();
    private final CompletableFuture<Samples> millis;
    private volatile boolean allSent;

    Probes(TallyWorkers workers) {
        millis = CompletableFuture.supplyAsync(() -> look(workers), task -> new Thread(task, "probes").start());
    }

    void expect(String entity, long due) {
        dueNanos.put(entity, due);
    }

    /** No more will be sent. The result comes once all have been seen. */
    CompletableFuture<Samples> finish() {
        allSent = true;
        return millis;
    }

    private Samples look(TallyWorkers workers) {
        List<Double> seen = new ArrayList<>();
        while (!allSent || !dueNanos.isEmpty()) {
            LockSupport.parkNanos(LOOK_NANOS);
            List<String> oldest = dueNanos.entrySet().stream()
                    .sorted(Map.Entry.comparingByValue())
                    .limit(PROBES_A_LOOK)
                    .map(Map.Entry::getKey)
                    .toList();
            if (!oldest.isEmpty()) {
                workers.checkProgress(Objects.requireNonNull(dueNanos.get(oldest.get(0))));
                for (String entity : workers.counted(oldest)) {
                    seen.add((System.nanoTime() - Objects.requireNonNull(dueNanos.remove(entity))) / 1e6);
                }
            }
        }
        return Samples.of(seen, Double::doubleValue);
    }
}
