package dev.tally.metrics;

import dev.tally.redis.ServerInfo;
import java.util.List;
import java.util.stream.Stream;

/**
 * The health of one Redis primary.
 *
 * @param limitBytes 0 if there is none
 * @param busy the share of one core that it has recently used
 * @param unreported the fields of INFO that the server leaves out, for which these hold 0, false or nothing
 */
public record RedisHealth(
        String address,
        long usedBytes,
        long limitBytes,
        double cpuSeconds,
        double busy,
        boolean aof,
        boolean savesFail,
        long replicas,
        String evictionPolicy,
        boolean evictsCounters,
        List<String> unreported) {
    private static final double SATURATED_CPU_RATIO = 0.7;

    static RedisHealth of(ServerInfo info, double busy) {
        return new RedisHealth(
                info.address(),
                info.number("used_memory"),
                info.number("maxmemory"),
                cpuSeconds(info),
                busy,
                info.number("aof_enabled") == 1,
                info.text("aof_last_write_status").equals("err")
                        || info.text("rdb_last_bgsave_status").equals("err"),
                info.number("connected_slaves"),
                info.text("maxmemory_policy"),
                info.evictsAnyKey(),
                Stream.of(
                                "used_memory",
                                "maxmemory",
                                "maxmemory_policy",
                                "aof_enabled",
                                "connected_slaves",
                                "used_cpu_user")
                        .filter(field -> !info.has(field))
                        .toList());
    }

    /** Of the one thread that runs commands, if the server reports that separately. */
    static double cpuSeconds(ServerInfo info) {
        String thread = info.text("used_cpu_sys_main_thread").isEmpty() ? "" : "_main_thread";
        return Double.parseDouble(info.fields().getOrDefault("used_cpu_sys" + thread, "0"))
                + Double.parseDouble(info.fields().getOrDefault("used_cpu_user" + thread, "0"));
    }

    boolean reports(String... fields) {
        return Stream.of(fields).noneMatch(unreported::contains);
    }

    boolean isSaturated() {
        return busy >= SATURATED_CPU_RATIO;
    }

    double memoryUsedRatio() {
        return limitBytes == 0 ? 0 : (double) usedBytes / limitBytes;
    }
}
