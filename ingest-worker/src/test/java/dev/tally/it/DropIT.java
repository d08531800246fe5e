package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.local.LocalCluster;
import dev.tally.local.LocalRedis;
import java.nio.file.Path;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class DropIT {
    @AutoClose
    final Site site = new Site().set("--shards", "4").createTopic(1).createReplayTopic();

    @AutoClose
    final Jedis redis = Shared.redis().connect();

    @AutoClose
    final Admin admin = Shared.kafka().admin();

    @TempDir
    Path directory;

    @Test
    void removesTheStoreAndNothingElse() {
        String name = site.name();
        site.send(200);
        site.catchUp();
        site.call("archive", directory.toString(), "--until-caught-up").assertSuccess();
        String neighbour = name + ".archive.x";
        site.set("--name", neighbour).createReplayTopic().catchUp();
        redis.set(name + ":session:1", "the site's own");
        redis.set(name + ":g2:{7}:live:20270101", "left by a recount");

        site.set("--name", name).call("drop").assertFailure(2, "--yes");
        site.assertExact();
        assertThat(site.call("drop", "--yes").assertSuccess().out()).contains(name + ".dead", name + ".archive.");

        assertThat(redis.keys(name + ":*")).containsExactly(name + ":session:1");
        assertThat(Topics.get(admin.listGroups().all()).stream().map(GroupListing::groupId))
                .filteredOn(group -> group.equals(name) || group.startsWith(name + "."))
                .containsExactly(neighbour);
        site.await(() -> assertThat(Topics.get(admin.listTopics().names()))
                .contains(site.topic())
                .filteredOn(topic -> topic.startsWith(name + "."))
                .containsExactlyInAnyOrder(neighbour + ".dead", neighbour + ".replay", neighbour + ".store"));
        assertThat(site.call("drop").assertSuccess().err()).contains("no store named");
        site.set("--name", neighbour).assertExact();
        site.set("--name", name)
                .createReplayTopic()
                .inZone("UTC")
                .set("--shards", "2")
                .catchUp();
        site.assertExact();
    }

    @Test
    void sweepsEveryNodeOfACluster() {
        try (LocalCluster cluster = LocalCluster.start(3, 0)) {
            site.set("--redis", cluster.url()).send(200);
            site.catchUp();

            site.call("drop", "--yes").assertSuccess();

            for (LocalRedis node : cluster.primaries()) {
                try (Jedis jedis = node.connect()) {
                    assertThat(jedis.dbSize()).isZero();
                }
            }
        }
    }

    @Test
    void refusesWhileAWorkerRuns() {
        site.send(50);
        site.start("run");
        site.awaitExact();

        site.call("drop", "--yes").assertFailure(1, "in use", "1 worker");

        site.send(50);
        site.awaitExact();
    }
}
