package dev.tally.benchmarks.steady;

import com.sun.management.OperatingSystemMXBean;
import dev.tally.benchmarks.harness.RedisGauges;
import dev.tally.local.LocalRedis;
import java.lang.management.ManagementFactory;
import java.util.function.DoubleSupplier;
import redis.clients.jedis.Jedis;

/** What was used during a window: Redis and the workers in percent of a core, the machine in percent of all cores. */
record CpuUsage(double seconds, double redis, double workers, double machine) {
    interface Activity {
        void run() throws InterruptedException;
    }

    static CpuUsage during(LocalRedis server, DoubleSupplier workerSeconds, Activity window)
            throws InterruptedException {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        try (Jedis redis = server.connect()) {
            // Each call gives the load since the last.
            system.getCpuLoad();
            double workersBefore = workerSeconds.getAsDouble();
            double redisBefore = RedisGauges.read(redis).cpuSeconds();
            long began = System.nanoTime();
            window.run();
            double seconds = (System.nanoTime() - began) / 1e9;
            return new CpuUsage(
                    seconds,
                    100 * (RedisGauges.read(redis).cpuSeconds() - redisBefore) / seconds,
                    100 * (workerSeconds.getAsDouble() - workersBefore) / seconds,
                    100 * system.getCpuLoad());
        }
    }
}
