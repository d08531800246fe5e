package dev.tally.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.local.LocalRedis;
import dev.tally.local.LocalSentinel;
import java.util.List;
import org.junit.jupiter.api.Test;

class SentinelIT extends RedisFixture {
    @Test
    void aFailoverToALaggingReplicaBesideTheLivingPrimaryEndsExact() {
        LocalSentinel group = own(LocalSentinel.start());
        LocalRedis replica = group.replica();
        LocalRedis sentinel = group.sentinels().get(0);
        site.call("export", "--redis", sentinel.url()).assertFailure(2, "is a Sentinel", "redis-sentinel://");
        site.call("export", "--redis", group.url() + "x").assertFailure(2, "knows no primary named primaryx");
        List.of(group.primary(), replica).forEach(server -> Rights.grant(server, "worker", site.name()));
        String url = group.url().replace("//", "//" + Rights.login("worker"));
        site.set("--redis", url).start("run");
        sendAndAwaitExact(300);

        cutOff(replica);
        sendAndAwaitExact(300);
        assertThat(site.call("export", "--redis", replica.url()).out())
                .isNotEqualTo(site.call("export").out());
        sentinel.await("fails over", redis -> "OK".equals(redis.sentinelFailover(LocalSentinel.NAME)));
        use(List.of(replica));
        site.awaitExact();

        group.sentinels()
                .forEach(each -> each.await(
                        "names the new primary",
                        redis -> redis.sentinelGetMasterAddrByName(LocalSentinel.NAME)
                                .contains(String.valueOf(replica.port()))));
        on(sentinel, redis -> redis.sentinelRemove(LocalSentinel.NAME));
        site.set("--redis", url);
        sendAndAwaitExact(100);
        sentinel.kill();
        sendAndAwaitExact(100);

        // So far the Sentinels were open, and knew no such user.
        for (LocalRedis each : group.sentinels().subList(1, 3)) {
            on(
                    each,
                    redis -> redis.aclSetUser(
                            "worker", "on", ">" + Rights.PASSWORD, "+sentinel|get-master-addr-by-name"));
            on(each, redis -> redis.aclSetUser("default", "off"));
        }
        assertBothReadsExact();

        group.sentinels().forEach(LocalRedis::kill);
        use(List.of(replica));
        sendAndAwaitExact(100);
    }
}
