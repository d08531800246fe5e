package dev.tally.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.local.LocalRedis;
import dev.tally.redis.Redis;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;

/** {@code -Dsimulation.seed=N} replays one schedule, and {@code -Dsimulation.recounts=N} runs more. */
class RecountSimulationIT {
    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS) // For a run of many more schedules.
    void theGenerationInUseIsTheSumOfItsRecordsAfterEveryStep() {
        Long only = Long.getLong("simulation.seed");
        long first = only == null ? 1 : only;
        long last = only == null ? Long.getLong("simulation.recounts", 60) : only;
        try (LocalRedis server = LocalRedis.start("--appendonly", "no");
                Jedis raw = server.connect();
                Redis redis = new Redis(new RedisSettings(List.of(RedisUrl.parse(server.url())), false, null))) {
            long switches = 0;
            long crashes = 0;
            long rollbacks = 0;
            for (long seed = first; seed <= last; seed++) {
                try {
                    RecountSimulation simulation = new RecountSimulation(seed, redis, raw);
                    simulation.run();
                    switches += simulation.switches;
                    crashes += simulation.crashes;
                    rollbacks += simulation.rollbacks;
                } catch (RuntimeException | AssertionError e) {
                    throw new AssertionError("replay with -Dsimulation.seed=" + seed + ": " + e.getMessage(), e);
                }
            }
            assertThat(List.of(switches, crashes, rollbacks))
                    .as("switches, crashes and rollbacks")
                    .allMatch(count -> count >= (last - first) / 4);
        }
    }
}
