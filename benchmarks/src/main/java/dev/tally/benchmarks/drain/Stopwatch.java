package dev.tally.benchmarks.drain;

import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.Jvm;
import dev.tally.benchmarks.harness.RedisGauges;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Supplier;
import javax.management.JMException;
import redis.clients.jedis.Jedis;

/**
 * Times any contender from outside: from when the broker first sends it records until its last write to Redis. So
 * starting a JVM, joining the group and shutting down do not count, and warming up the JIT does.
 */
final class Stopwatch {
    private record Reading(long nanos, double workerCpuSeconds, RedisGauges redis) {}

    private static final long TICK_MILLIS = 20;
    private static final int TICKS_A_SAMPLE = 10;
    private static final Duration STALL = Duration.ofMinutes(2);

    private Stopwatch() {}

    static DrainResult.Usage time(Broker broker, String topic, Jedis redis, Supplier<Jvm> start)
            throws IOException, JMException, InterruptedException {
        long sentBefore = broker.bytesSent(topic);
        try (Jvm jvm = start.get()) {
            Reading launch = read(jvm, redis);
            while (jvm.isAlive() && broker.bytesSent(topic) == sentBefore) {
                tick(jvm, launch);
            }
            Reading first = read(jvm, redis);
            Reading last = first;
            boolean running = true;
            for (int ticks = 0; running; ticks++) {
                tick(jvm, last);
                running = jvm.isAlive();
                // A whole reading on every tick would take a share of the cores that the contender needs.
                if (RedisGauges.changes(redis) != last.redis.changes()) {
                    last = read(jvm, redis);
                } else if (ticks % TICKS_A_SAMPLE == 0) {
                    jvm.sample();
                }
            }
            jvm.awaitSuccess();
            if (last.nanos == first.nanos) {
                throw jvm.failure("finished too soon to be timed: give more --events");
            }
            return new DrainResult.Usage(
                    (last.nanos - first.nanos) / 1e9,
                    last.workerCpuSeconds - first.workerCpuSeconds,
                    last.redis.cpuSeconds() - first.redis.cpuSeconds(),
                    jvm.peakResidentMb(),
                    jvm.peakHeapMb(),
                    RedisGauges.read(redis).usedMemory() / 1e6);
        }
    }

    private static void tick(Jvm jvm, Reading lastProgress) throws InterruptedException {
        if (System.nanoTime() - lastProgress.nanos > STALL.toNanos()) {
            throw jvm.failure("made no progress for " + STALL.toMinutes() + " minutes");
        }
        Thread.sleep(TICK_MILLIS);
    }

    /** Redis is asked first, since its answer waits for a transaction that is running. */
    private static Reading read(Jvm jvm, Jedis redis) {
        RedisGauges gauges = RedisGauges.read(redis);
        return new Reading(System.nanoTime(), jvm.sample().cpuSeconds(), gauges);
    }
}
