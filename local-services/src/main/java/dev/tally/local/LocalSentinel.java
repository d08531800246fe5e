package dev.tally.local;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** A primary, its replica and three Sentinels, which fail over when told to, and not because a process stalls. */
public final class LocalSentinel implements AutoCloseable {
    public static final String NAME = "primary";

    private static final int SENTINELS = 3;
    private static final String CONFIG = """
            sentinel monitor %1$s %2$s %3$d 2
            sentinel down-after-milliseconds %1$s 120000
            sentinel failover-timeout %1$s 120000
            """;

    private final List<LocalRedis> servers;
    private final List<LocalRedis> sentinels;

    private LocalSentinel(List<LocalRedis> servers, List<LocalRedis> sentinels) {
        this.servers = servers;
        this.sentinels = sentinels;
    }

    /** Returns once a failover is possible. The options go to the primary and the replica. */
    public static LocalSentinel start(String... options) {
        LocalRedis primary = LocalRedis.startProcess(options);
        LocalRedis replica = primary.startReplica(options);
        List<LocalRedis> sentinels = Stream.generate(
                        () -> LocalRedis.startSentinel(CONFIG.formatted(NAME, Ports.HOST, primary.port())))
                .limit(SENTINELS)
                .toList();
        for (LocalRedis sentinel : sentinels) {
            // After a stall of two seconds it would stand still for thirty, while the others undo its failover.
            try (Jedis redis = sentinel.connect()) {
                redis.sendCommand(Protocol.Command.SENTINEL, "DEBUG", "tilt-trigger", "120000");
            }
            sentinel.await(
                    "knows the others", redis -> redis.info("sentinel").contains("slaves=1,sentinels=" + SENTINELS));
        }
        return new LocalSentinel(List.of(primary, replica), sentinels);
    }

    public String url() {
        return sentinels.stream()
                .map(LocalRedis::address)
                .collect(Collectors.joining(",", "redis-sentinel://", "/" + NAME));
    }

    /** The server that the first Sentinel now names as the primary. */
    public LocalRedis primary() {
        try (Jedis sentinel = sentinels.get(0).connect()) {
            int port =
                    Integer.parseInt(sentinel.sentinelGetMasterAddrByName(NAME).get(1));
            return servers.get(servers.get(0).port() == port ? 0 : 1);
        }
    }

    public LocalRedis replica() {
        return servers.get(1 - servers.indexOf(primary()));
    }

    public List<LocalRedis> sentinels() {
        return sentinels;
    }

    @Override
    public void close() {
        sentinels.forEach(LocalRedis::close);
        servers.forEach(LocalRedis::close);
    }
}
