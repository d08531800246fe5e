package dev.tally.it.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.it.Load;
import dev.tally.it.Tally;
import dev.tally.local.LocalCluster;
import dev.tally.local.LocalRedis;
import dev.tally.redis.Redis;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import dev.tally.schemas.Event;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.maintenance.RetentionChange;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClusterFailoverOption;
import redis.clients.jedis.args.ClusterResetType;
import redis.clients.jedis.params.MigrateParams;
import redis.clients.jedis.util.JedisClusterCRC16;

class ClusterIT extends RedisFixture {
    @Test
    void slotsMoveUnderLoadAndOneIsHeldHalfMigratedAndTheClusterGoesDown() {
        LocalCluster cluster = own(LocalCluster.start(3, 0));
        LocalRedis source = cluster.nodes().get(0);
        LocalRedis target = cluster.nodes().get(1);
        cluster.nodes().forEach(node -> Rights.grant(node, "worker", site.name(), "+cluster|slots", "+multi", "+exec"));
        Tally worker = site.set("--redis", "redis://" + Rights.login("worker") + source.address())
                .start("run");
        sendAndAwaitExact(500);
        List<String> shards = keys(source, "meta");

        try (Load load = site.startLoad(500)) {
            for (String meta : shards.subList(1, shards.size())) {
                new Migration(meta, source, target).finish();
                positions.awaitProgress();
            }
            Migration held = new Migration(shards.get(0), source, target);
            held.move(shards.get(0));
            worker.awaitLog("is moving a slot");
            held.finish();
            positions.awaitProgress();

            int slot = JedisClusterCRC16.getSlot(shards.get(0));
            on(target, redis -> redis.clusterDelSlots(slot));
            worker.awaitLog("CLUSTERDOWN");
            on(target, redis -> redis.clusterAddSlots(slot));
        }
        site.awaitExact();
        assertThat(keys(source, "*")).isEmpty();
        assertThat(worker.log()).doesNotContain("recount");
        assertBothReadsExact();
    }

    @Test
    void failoversToLaggingReplicasLoseWritesAndThenKeysInMidMigration() {
        LocalCluster cluster = own(LocalCluster.start(2, 1));
        List<LocalRedis> nodes = cluster.nodes();
        Tally worker = site.set("--redis", cluster.url()).start("run");
        sendAndAwaitExact(300);

        cutOff(nodes.get(2));
        sendAndAwaitExact(300);
        takeOver(nodes.get(2), nodes);
        Instant now = Instant.now();
        sendViews(200, now);
        site.awaitExact();

        LocalRedis source = nodes.get(2);
        String live = keys(source, liveKeyAt(now)).get(0);
        cutOff(nodes.get(3));
        new Migration(live, source, nodes.get(1)).move(live);
        takeOver(nodes.get(3), nodes);
        new Migration(live, source, nodes.get(3)).finish();

        sendAndAwaitExact(300);
        assertThat(worker.log()).contains("Damaged shards");
    }

    @Test
    void aPrimaryThatIsCutOffFromItsClusterIsLeftForItsSuccessor() {
        List<LocalRedis> nodes = own(LocalCluster.start(2, 1)).nodes();
        LocalRedis isolated = nodes.get(0);
        site.start("run", "--redis", isolated.url());
        use(nodes.subList(1, 2));
        sendAndAwaitExact(300);

        // It still answers clients, and still takes itself for the owner of its slots.
        List<LocalRedis> others = nodes.subList(1, 4);
        others.forEach(other -> on(isolated, redis -> redis.clusterForget(LocalCluster.id(other))));
        takeOver(nodes.get(2), others);
        sendAndAwaitExact(300);

        on(isolated, Jedis::flushAll);
        on(isolated, redis -> redis.clusterReset(ClusterResetType.SOFT));
        site.call("export", "--redis", isolated.url()).assertFailure(1, "knows of no slots");
        site.set("--redis", isolated.url() + "," + nodes.get(1).address()).assertExact();
    }

    private static void takeOver(LocalRedis replica, List<LocalRedis> nodes) {
        String id = LocalCluster.id(replica);
        on(replica, redis -> redis.clusterFailover(ClusterFailoverOption.TAKEOVER));
        for (LocalRedis node : nodes) {
            node.await(
                    "knows the new primary",
                    redis -> redis.clusterNodes()
                            .lines()
                            .anyMatch(line -> line.startsWith(id) && line.matches(".*master.* \\d+-\\d+")));
        }
    }

    @Test
    void retentionLeavesAHalfMigratedShardWhole() {
        LocalCluster cluster = own(LocalCluster.start(2, 0));
        LocalRedis source = cluster.nodes().get(0);
        site.set("--redis", cluster.url()).set("--shards", "1");
        Event today = Event.of("1", "view").withTime(Instant.now());
        for (int daysAgo : new int[] {200, 100}) {
            site.sendRecords(List.of(site.record(0, today.withTime(today.time().minus(Duration.ofDays(daysAgo))))));
        }
        site.send(List.of(today));
        site.catchUp();
        List<String> before = keys(source, "*");
        String newer = keys(source, "sealed:*").get(1);

        try (Redis redis = new Redis(new RedisSettings(List.of(RedisUrl.parse(cluster.url())), false, null))) {
            Shards shards = Shards.open(redis, new StoreSettings(site.name(), null, null, null, List.of(), 1));
            RetentionChange change = new RetentionChange(shards, Instant.now());
            Migration sinceTheSurvey =
                    new Migration(newer, source, cluster.nodes().get(1));
            sinceTheSurvey.move(newer);
            assertThatThrownBy(change::apply).hasMessageContaining("is moving a slot");
            sinceTheSurvey.finish();
        }

        assertThat(keys(cluster.nodes().get(1), "*")).isEqualTo(before);
        site.call("expire", "--retention", "1", "--yes").assertSuccess();
        site.assertExact();
    }

    /** Moves the slot of a key, as {@code redis-cli --cluster reshard} does. */
    private record Migration(int slot, LocalRedis source, LocalRedis target) {
        Migration(String key, LocalRedis source, LocalRedis target) {
            this(JedisClusterCRC16.getSlot(key), source, target);
            on(target, redis -> redis.clusterSetSlotImporting(slot, LocalCluster.id(source)));
            on(source, redis -> redis.clusterSetSlotMigrating(slot, LocalCluster.id(target)));
        }

        void move(String key) {
            on(source, redis -> redis.migrate("127.0.0.1", target.port(), 10_000, new MigrateParams(), key));
        }

        void finish() {
            on(source, redis -> redis.clusterGetKeysInSlot(slot, 1_000)).forEach(this::move);
            for (LocalRedis node : List.of(target, source)) {
                on(node, redis -> redis.clusterSetSlotNode(slot, LocalCluster.id(target)));
            }
        }
    }
}
