package dev.tally.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Load;
import dev.tally.it.Tally;
import dev.tally.it.Topics;
import dev.tally.it.Waiting;
import dev.tally.local.LocalRedis;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class ConnectionFaultsIT extends RedisFixture {
    private final LocalRedis server = useServer();

    @Test
    void aLostReplyAndARequestThatArrivesAfterItsRetryCountOnce() throws IOException {
        Proxy proxy = own(new Proxy(server));
        Tally worker = site.start("run", "--redis", proxy.url());
        byte[] late;
        try (Load load = site.startLoad(500)) {
            late = proxy.holdARequest();
            proxy.loseAReply();
        }
        sendAndAwaitExact(100);
        assertThat(worker.log()).containsAnyOf("timed out", "Socket closed");

        assertThat(proxy.deliver(late).lines()).as("each late step is refused").containsOnly(":-1");
        site.assertExact();
    }

    @Test
    void fiftyCutsInMidPipelineLoseNoCountAndLeakNoConnection() throws IOException {
        Proxy proxy = own(new Proxy(server));
        Tally worker = site.start("run", "--redis", proxy.url());
        try (Load load = site.startLoad(500)) {
            for (int cuts = 0; cuts < 50; cuts++) {
                proxy.cutAFlush();
            }
        }
        site.awaitExact();

        site.await(() -> assertThat(proxy.openAfterTheirCut()).isZero());
        assertThat(proxy.openConnections())
                .as("at most one for each thread: the writer, the sealer's two, the monitor's two and the note's")
                .isLessThanOrEqualTo(6);
        worker.stop().assertSuccess();
        site.await(() -> assertThat(proxy.openConnections()).isZero());
    }

    @Test
    void anEndpointThatMovesIsFollowedOnceTheOldPrimaryIsReadOnly() throws IOException {
        LocalRedis successor = own(server.startReplica());
        Proxy endpoint = own(new Proxy(server));
        Tally worker = site.start("run", "--redis", endpoint.url());
        try (Load load = site.startLoad(500)) {
            positions.awaitProgress();
            server.awaitReplicatedTo(successor);
            on(successor, Jedis::replicaofNoOne);
            positions.awaitProgress();
            on(server, redis -> redis.replicaof("127.0.0.1", successor.port()));
            worker.awaitLog("READONLY");
            // Last, or a connection opened meanwhile would lead the worker to the successor by luck.
            endpoint.moveTo(successor);
        }
        use(List.of(successor));
        site.awaitExact();
    }

    @Test
    void aLongOutageWithARebalanceNeitherBuffersRecordsNorChurnsTheGroup() {
        site.createReplayTopic();
        Duration maxPollInterval = Duration.ofSeconds(8);
        String limit = "max.poll.interval.ms=" + maxPollInterval.toMillis();
        Tally stays = site.start("run", "-X", limit, "-X", "client.id=" + site.name());
        Tally leaves = site.start("run", "-X", limit);
        positions.awaitMembers(2);
        sendAndAwaitExact(200);

        server.kill();
        site.send(200);
        stays.awaitLog("Cannot reach Redis");
        leaves.stop().assertSuccess();
        site.await(() -> assertThat(positions.members()).singleElement().matches(owned -> owned.size() == 2));
        List<String> members = memberIds();
        double consumed = recordsConsumed();
        site.send(5_000);
        Waiting.patiently()
                .during(maxPollInterval.plusSeconds(2))
                .untilAsserted(() -> assertThat(memberIds()).isEqualTo(members));
        assertThat(recordsConsumed()).isPositive().isEqualTo(consumed);

        server.restart();
        site.awaitExact();
    }

    private List<String> memberIds() {
        try (Admin admin = site.kafka().admin()) {
            return Topics.members(admin, site.name()).stream()
                    .map(MemberDescription::consumerId)
                    .toList();
        }
    }

    private double recordsConsumed() {
        try {
            ObjectName fetcher =
                    new ObjectName("kafka.consumer:type=consumer-fetch-manager-metrics,client-id=" + site.name());
            return (Double) ManagementFactory.getPlatformMBeanServer().getAttribute(fetcher, "records-consumed-total");
        } catch (JMException e) {
            throw new AssertionError(e);
        }
    }
}
