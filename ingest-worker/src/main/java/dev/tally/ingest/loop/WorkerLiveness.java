package dev.tally.ingest.loop;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A worker's signs of life, which its own threads give and any thread may read. */
public final class WorkerLiveness {
    /** Far beyond what a step takes in an outage, when it waits out a few timeouts at most. */
    private static final Duration LONGEST_STEP = Duration.ofMinutes(5);
    /** A flush may have to seal a large backlog first. */
    private static final Duration LONGEST_TASK = Duration.ofMinutes(30);

    private record Loop(long threadId, PartitionProgress progress, LongSupplier sealingBacklog) {}

    private final LongSupplier nanoClock;
    private final LongAdder waitedNanos = new LongAdder();
    private volatile Loop loop = new Loop(0, new PartitionProgress(new Assignment()), () -> 0);
    private volatile boolean looping;
    private volatile long steppedAt;
    private volatile @Nullable Long taskStartedAt;

    public WorkerLiveness(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    /** Call on the poll loop's thread. */
    public void loopStarted(PartitionProgress progress, LongSupplier sealingBacklog) {
        loop = new Loop(Thread.currentThread().getId(), progress, sealingBacklog);
        stepped();
        looping = true;
    }

    public void stepped() {
        steppedAt = nanoClock.getAsLong();
    }

    public void loopEnded() {
        looping = false;
    }

    public void taskStarted() {
        taskStartedAt = nanoClock.getAsLong();
    }

    public void taskEnded() {
        taskStartedAt = null;
    }

    public void waitedForTask(long nanos) {
        waitedNanos.add(nanos);
    }

    /** Waiting for Kafka or Redis is never that, as each wait times out and is tried again. */
    public boolean isStuck() {
        long now = nanoClock.getAsLong();
        Long task = taskStartedAt;
        return (looping && now - steppedAt > LONGEST_STEP.toNanos())
                || (task != null && now - task > LONGEST_TASK.toNanos());
    }

    /** Has no partitions until the loop starts. */
    public PartitionProgress progress() {
        return loop.progress();
    }

    public long sealingBacklog() {
        return loop.sealingBacklog().getAsLong();
    }

    /** How long the poll loop has stood still for a flush to end. */
    public double waitedSeconds() {
        return waitedNanos.sum() / 1e9;
    }

    public double loopCpuSeconds() {
        long thread = loop.threadId();
        return thread == 0 ? 0 : Math.max(0, ManagementFactory.getThreadMXBean().getThreadCpuTime(thread)) / 1e9;
    }
}
