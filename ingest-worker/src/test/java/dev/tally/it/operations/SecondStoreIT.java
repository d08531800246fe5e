package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Positions;
import dev.tally.it.Result;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.local.LocalRedis;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** A worker or a command is pointed at another Redis than the group's. */
class SecondStoreIT {
    @AutoClose
    private final LocalRedis other = LocalRedis.start();

    private static Site newSite(String redis) {
        Site site = new Site(Shared.kafka(), redis).set("--shards", "8").createTopic(4);
        site.createReplayTopic().send(200);
        return site;
    }

    @Test
    void aWorkerOnAnEmptyRedisIsRefusedAndWritesNothing() {
        try (Site site = newSite(Shared.redis().url())) {
            site.start("run");
            site.awaitExact();

            site.start("run", "--redis", other.url()).await().assertFailure(2, other.address(), "another Redis");

            try (Jedis jedis = other.connect()) {
                assertThat(jedis.dbSize()).isZero();
            }
            assertThat(site.call("status", "--redis", other.url())
                            .assertFailure(1, "holds no store")
                            .out())
                    .contains("by 200 records");
            site.send(100);
            site.awaitExact();
        }
    }

    @Test
    void aSecondStoreThatWasMadeWhileNoWorkerRanGivesWayToTheFirst() {
        try (Site site = newSite(Shared.redis().url())) {
            site.catchUp();
            Tally stray = site.start("run", "--redis", other.url());
            stray.awaitLog("Counting");
            Tally real = site.start("run");
            new Positions(site).awaitMembers(2);
            site.send(200);

            stray.await().assertFailure(2, other.address(), "second copy");

            site.awaitExact();
            assertThat(real.isRunning()).isTrue();
        }
    }

    @Test
    void statusDoesNotBelieveCommitsThatRedisLacks() {
        try (Site site = newSite(Shared.redis().url())) {
            site.catchUp();
            site.send(70);
            site.start("run", "--redis", other.url());
            new Positions(site).awaitCommitted(270);

            site.await(() -> {
                Result status = site.call("status").assertFailure(1, "another Redis");
                assertThat(status.out()).contains("by 70 records").doesNotContain("Counts are current");
            });
        }
    }

    @Test
    void anEmptiedRedisHealsUnderSeveralWorkersWhileOneMoreStarts() {
        try (Site site = newSite(other.url())) {
            Tally first = site.start("run");
            Tally second = site.start("run");
            new Positions(site).awaitMembers(2);
            site.awaitExact();

            try (Jedis jedis = other.connect()) {
                jedis.flushAll();
            }
            Tally third = site.start("run");

            new Positions(site).awaitMembers(3);
            site.send(100);
            site.awaitExact();
            site.await(
                    () -> assertThat(site.call("status").assertSuccess().out()).contains("Counts are current"));
            assertThat(List.of(first, second, third)).allMatch(Tally::isRunning);
        }
    }
}
