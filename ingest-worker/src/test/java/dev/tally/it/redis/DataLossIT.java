package dev.tally.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Tally;
import dev.tally.local.LocalRedis;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Redis no longer holds what Tally wrote. */
class DataLossIT extends RedisFixture {
    @Test
    void aLostEndOfTheAppendOnlyFileIsCountedAgain() throws IOException {
        LocalRedis server = useServer();
        site.start("run");
        sendAndAwaitExact(300);
        Path file = server.directory().resolve("appendonlydir/appendonly.aof.1.incr.aof");
        long kept = Files.size(file);
        sendAndAwaitExact(300);

        server.kill();
        // The kernel keeps what a killed process wrote, so this does what a power cut would: it ends in mid-step.
        try (FileChannel aof = FileChannel.open(file, StandardOpenOption.WRITE)) {
            aof.truncate((kept + aof.size()) / 2);
        }
        server.restart();

        sendAndAwaitExact(100);
    }

    @Test
    void anOldSnapshotUnderAnIdleWorkerHealsWithoutNewTraffic() {
        LocalRedis server = useServer("--appendonly", "no");
        Tally worker = site.start("run");
        sendAndAwaitExact(300);
        on(server, Jedis::save);
        sendAndAwaitExact(300);

        server.restart();

        site.awaitExact();
        assertThat(worker.log()).doesNotContain("missing");
    }

    @Test
    void emptiedServersAreRecountedWhileTheLogReachesBackAndNamedOnceItDoesNot() {
        List<LocalRedis> servers = useServers(2);
        Tally worker = site.start("run");
        sendAndAwaitExact(300);

        on(servers.get(0), Jedis::flushAll);
        sendAndAwaitExact(10);
        assertThat(worker.log()).contains("8 of the store's shards are missing");
        servers.forEach(server -> on(server, Jedis::flushAll));
        sendAndAwaitExact(10);
        worker.stop().assertSuccess();
        servers.forEach(server -> on(server, Jedis::flushAll));
        site.catchUp();
        site.assertExact();

        expireRecords();
        on(servers.get(1), Jedis::flushAll);
        site.call("export").assertFailure(1, "is missing");
        assertNamesTheGap();
        servers.forEach(server -> on(server, Jedis::flushAll));
        assertNamesTheGap();
    }

    private void assertNamesTheGap() {
        site.call("run", "--until-caught-up").assertFailure(1, site.topic(), "offsets 0 to", "--accept");
        site.call("export").assertFailure(1, "has not caught up");
        assertThat(site.call("export", "--partial").err()).contains("incomplete", "has stopped");
    }

    @Test
    void aLostKeyThatTheLogCannotRestoreIsReportedUntilAccepted() {
        LocalRedis server = useServer();
        site.set("--shards", "1");
        site.send(100);
        sendViews(1, Instant.now());
        site.catchUp();
        expireRecords();
        String lost = keys(server, "live:*").get(0);
        on(server, redis -> redis.del(lost));

        site.call("export").assertFailure(1, "Shard 0", "damaged");
        site.call("run", "--until-caught-up").assertFailure(1, "damaged", "live:", "--accept");

        site.call("offsets", "--accept").assertSuccess();
        site.expected()
                .asMap()
                .keySet()
                .removeIf(counter -> lost.endsWith(counter.period().replace("-", "")));
        site.send(100);
        site.catchUp();
        site.assertExact();
        assertThat(site.call("export").err()).contains("incomplete");
    }

    @Test
    void aForeignValueAtOneOfOurKeysIsNamedAndCostsNoCount() {
        LocalRedis server = useServer();
        Tally worker = site.start("run");
        List<Event> toEveryShard = sendViews(200, Instant.now());
        site.awaitExact();
        List<String> live = keys(server, "live:*");

        on(server, redis -> redis.set(live.get(0), "text"));
        assertNamedUntilRemoved(worker, server, live.get(0), toEveryShard);

        on(server, redis -> redis.eval("redis.call('DEL', KEYS[1]) redis.call('HSET', KEYS[1], 1, 1)", 1, live.get(1)));
        assertNamedUntilRemoved(worker, server, live.get(1), toEveryShard);

        String meta = keys(server, "meta").get(2);
        on(server, redis -> redis.set(meta, "text"));
        assertNamedUntilRemoved(worker, server, meta, toEveryShard);
    }

    private void assertNamedUntilRemoved(Tally worker, LocalRedis server, String key, List<Event> events) {
        site.send(events);
        worker.awaitLog(key + " holds a value that is not Tally's");
        site.call("export").assertFailure(1, key);
        on(server, redis -> redis.del(key));
        site.awaitExact();
    }
}
