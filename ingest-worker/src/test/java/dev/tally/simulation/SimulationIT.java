package dev.tally.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.local.LocalRedis;
import dev.tally.redis.Redis;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;

/**
 * {@code -Dsimulation.seed=N} replays one schedule. {@code -Dsimulation.schedules=N} sets how many run, and
 * {@code -Dsimulation.firstSeed=N} where they start.
 */
@Order(1) // The longest test by far, which should not be left to run by itself at the end.
class SimulationIT {
    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS) // For a run of many more schedules.
    void everyShardIsTheSumOfItsRecordsAfterEveryStep() {
        Long only = Long.getLong("simulation.seed");
        long first = only == null ? Long.getLong("simulation.firstSeed", 1) : only;
        long last = only == null ? first + Long.getLong("simulation.schedules", 1_000) - 1 : only;
        try (LocalRedis server = LocalRedis.start("--appendonly", "no");
                Jedis raw = server.connect();
                Redis redis = new Redis(new RedisSettings(List.of(RedisUrl.parse(server.url())), false, null))) {
            long minutesChecked = 0;
            for (long seed = first; seed <= last; seed++) {
                try {
                    Simulation simulation = new Simulation(seed, redis, raw);
                    simulation.run();
                    minutesChecked += simulation.minutesChecked;
                } catch (RuntimeException | AssertionError e) {
                    throw new AssertionError("replay with -Dsimulation.seed=" + seed + ": " + e.getMessage(), e);
                }
            }
            if (last - first >= 30) {
                assertThat(minutesChecked)
                        .as("counters of minutes that were compared")
                        .isPositive();
            }
        }
    }
}
