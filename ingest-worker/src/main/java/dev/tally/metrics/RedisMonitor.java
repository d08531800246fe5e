package dev.tally.metrics;

import dev.tally.fault.TallyException;
import dev.tally.redis.ScriptRunner;
import dev.tally.redis.ServerInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Samples the primaries with INFO, which costs them next to nothing. One thread samples, and any may read. */
final class RedisMonitor {
    private final ScriptRunner redis;
    private final Map<String, BusyRatio> cpuRatios = new HashMap<>();
    private volatile List<RedisHealth> servers = List.of();
    private volatile @Nullable TallyException failure;

    RedisMonitor(ScriptRunner redis) {
        this.redis = redis;
    }

    void sample() {
        try {
            List<ServerInfo> infos = redis.primaries();
            cpuRatios.keySet().retainAll(infos.stream().map(ServerInfo::address).toList());
            servers = infos.stream().map(this::healthOf).toList();
            failure = null;
        } catch (TallyException e) {
            servers = List.of();
            failure = e;
        }
    }

    private RedisHealth healthOf(ServerInfo info) {
        BusyRatio cpuRatio = cpuRatios.computeIfAbsent(info.address(), unused -> new BusyRatio());
        return RedisHealth.of(info, cpuRatio.update(RedisHealth.cpuSeconds(info), System.nanoTime()));
    }

    /** Empty unless every primary answered. */
    List<RedisHealth> servers() {
        return servers;
    }

    /** Why the last sample failed, or null. */
    @Nullable
    TallyException failure() {
        return failure;
    }
}
