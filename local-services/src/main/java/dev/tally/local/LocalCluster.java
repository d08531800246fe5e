package dev.tally.local;

import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** A Redis Cluster. A node that stalls keeps its role, unless the options lower {@code --cluster-node-timeout}. */
public final class LocalCluster implements AutoCloseable {
    private static final List<String> NODE = List.of(
            "--cluster-enabled", "yes",
            "--cluster-node-timeout", "120000",
            "--cluster-replica-validity-factor", "0",
            "--cluster-allow-replica-migration", "no",
            "--repl-ping-replica-period", "1");

    private final List<LocalRedis> nodes;

    private LocalCluster(List<LocalRedis> nodes) {
        this.nodes = nodes;
    }

    /** Shares the slots evenly, in order, among the first nodes. Node n + primaries is a replica of node n. */
    public static LocalCluster start(int primaries, int replicasEach, String... options) {
        List<LocalRedis> nodes = Stream.generate(() -> startNode(options))
                .limit(primaries * (1L + replicasEach))
                .toList();
        for (int n = 0; n < nodes.size(); n++) {
            try (Jedis node = nodes.get(n).connect()) {
                node.clusterSetConfigEpoch(n + 1L);
                if (n < primaries) {
                    node.clusterAddSlotsRange(firstSlot(n, primaries), firstSlot(n + 1, primaries) - 1);
                }
                nodes.subList(0, n).forEach(other -> meet(node, other));
            }
        }
        for (int n = primaries; n < nodes.size(); n++) {
            String primary = id(nodes.get(n % primaries));
            nodes.get(n).await("follows its primary", node -> "OK".equals(node.clusterReplicate(primary)));
        }
        LocalCluster cluster = new LocalCluster(nodes);
        cluster.awaitHealthy();
        return cluster;
    }

    /** A node's id in the Cluster. */
    public static String id(LocalRedis node) {
        try (Jedis redis = node.connect()) {
            return redis.clusterMyId();
        }
    }

    public String url() {
        return nodes.get(0).url();
    }

    public List<LocalRedis> nodes() {
        return nodes;
    }

    /** The nodes that now answer as primaries. */
    public List<LocalRedis> primaries() {
        return nodes.stream().filter(LocalRedis::isPrimary).toList();
    }

    /** Waits until every node serves, suspects no other and knows each replica, and every replica is in step. */
    public void awaitHealthy() {
        for (LocalRedis node : nodes) {
            node.await("is healthy", redis -> {
                String view = redis.clusterNodes();
                // A primary's line ends with its slots.
                boolean settled = view.lines().allMatch(line -> line.contains("slave") || line.matches(".*\\d$"));
                return redis.clusterInfo().contains("cluster_state:ok")
                        && view.lines().count() == nodes.size()
                        && settled
                        && !view.contains("fail")
                        && (node.isPrimary() || LocalRedis.inStep(redis));
            });
        }
    }

    private static LocalRedis startNode(String... options) {
        return LocalRedis.startProcess(
                Stream.of(NODE, List.of("--cluster-port", Integer.toString(Ports.free())), List.of(options))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
    }

    private static void meet(Jedis node, LocalRedis other) {
        try (Jedis redis = other.connect()) {
            String bus = redis.configGet("cluster-port").get("cluster-port");
            node.sendCommand(Protocol.Command.CLUSTER, "MEET", Ports.HOST, Integer.toString(other.port()), bus);
        }
    }

    private static int firstSlot(int primary, int primaries) {
        return Protocol.CLUSTER_HASHSLOTS * primary / primaries;
    }

    @Override
    public void close() {
        nodes.forEach(LocalRedis::close);
    }
}
