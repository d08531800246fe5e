package dev.tally.it.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tally.it.Tally;
import dev.tally.it.Waiting;
import dev.tally.local.LocalRedis;
import dev.tally.schemas.Event;
import dev.tally.store.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisBusyException;

/** Redis is up, and says no. */
class RefusalsIT extends RedisFixture {
    @Test
    void loadingIsWaitedForAtTheStartAndAfterARestart() {
        LocalRedis server = useServer(
                "--appendonly", "no",
                "--rdbcompression", "no",
                "--key-load-delay", "50000",
                "--loading-process-events-interval-bytes", "1024");
        on(server, redis -> redis.eval("for i = 1, 2000 do redis.call('SET', i, string.rep('x', 1024)) end"));
        on(server, Jedis::save);
        server.restart();
        Tally worker = site.start("run");
        worker.awaitLog("LOADING");
        on(server, redis -> redis.configSet("key-load-delay", "0"));
        sendAndAwaitExact(200);

        int before = worker.log().length();
        on(server, Jedis::save);
        server.restart();
        site.send(200);
        site.await(() -> assertThat(worker.log().substring(before)).contains("LOADING"));
        on(server, redis -> redis.configSet("key-load-delay", "0"));
        site.awaitExact();
    }

    @Test
    void lostScriptsAreSentAgainAndReadOnlyMisconfAndBusyAreNamedAndWaitedOut() throws IOException {
        LocalRedis server = useServer();
        Tally worker = site.start("run");
        sendAndAwaitExact(100);

        on(server, Jedis::scriptFlush);
        sendAndAwaitExact(100);

        on(server, redis -> redis.replicaof("127.0.0.1", server.port()));
        assertWaitsOut(worker, "READONLY", () -> on(server, Jedis::replicaofNoOne));

        // A snapshot cannot be renamed onto a directory.
        Path snapshot = server.directory().resolve("dump.rdb");
        Files.createDirectory(snapshot);
        on(server, redis -> redis.configSet("save", "3600 1"));
        on(server, Jedis::bgsave);
        server.await("cannot save", redis -> redis.info().contains("rdb_last_bgsave_status:err"));
        assertWaitsOut(worker, "MISCONF", () -> on(server, redis -> redis.configSet("save", "")));

        // Only now, or a slow script of the worker's own could be the cause of a BUSY.
        on(server, redis -> redis.configSet("busy-reply-threshold", "20"));
        var endless = CompletableFuture.runAsync(
                () -> on(server, redis -> redis.eval("while true do end")), task -> new Thread(task).start());
        server.await("is busy", RefusalsIT::isBusy);
        assertWaitsOut(worker, "BUSY", () -> on(server, Jedis::scriptKill));
        assertThat(endless).failsWithin(Waiting.LIMIT).withThrowableThat().withMessageContaining("killed");
    }

    private static boolean isBusy(Jedis redis) {
        return catchThrowable(redis::ping) instanceof JedisBusyException;
    }

    /** A worker may get by without NOSCRIPT on another connection, which sends the script whole. One thread cannot. */
    @Test
    void aStepThatMeetsNoScriptIsSentAgainAndCountsOnce() {
        try (TestStore store = new TestStore(null)) {
            store.raw.scriptFlush();
            store.add("1", "view", LocalDate.of(2026, 3, 4), 1);
            store.flush();

            assertThat(store.raw.info("errorstats")).contains("NOSCRIPT");
            store.assertExact();
        }
    }

    private void assertWaitsOut(Tally worker, String refusal, Runnable cure) {
        site.send(100);
        worker.awaitLog(refusal);
        cure.run();
        site.awaitExact();
    }

    @Test
    void atMaxmemoryNothingIsHalfAppliedAndSealingStillFreesMemory() {
        LocalRedis server = useServer();
        Tally worker = site.start("run");
        Instant now = Instant.now();
        site.send(IntStream.range(0, 10_000)
                .mapToObj(n -> Event.of(n / 20, "event-" + n % 20).withTime(now))
                .toList());
        site.awaitExact();
        long live = bytesOfStore(server);

        on(server, redis -> redis.configSet("maxmemory", "1"));
        List<Event> refused = site.sendTo(0, 500);
        worker.awaitLog("OOM");
        site.await(() -> assertThat(keys(server, "live:*")).isEmpty());
        assertThat(bytesOfStore(server)).isLessThan(live / 4);
        site.assertExact();

        on(server, redis -> redis.configSet("maxmemory", "0"));
        site.expect(refused);
        site.awaitExact();
    }

    private long bytesOfStore(LocalRedis server) {
        return keys(server, "*").stream()
                .mapToLong(key -> on(server, redis -> redis.memoryUsage(key, 0)))
                .sum();
    }

    @Test
    void aManagedServiceThatBlocksAdministrationWorksUnlessItEvictsAnyKey() {
        LocalRedis server = useServer(
                "--rename-command",
                "CONFIG",
                "PROVIDER-CONFIG",
                "--rename-command",
                "BGSAVE",
                "",
                "--rename-command",
                "CLIENT",
                "",
                "--maxmemory",
                "100mb",
                "--maxmemory-policy",
                "allkeys-lru");
        site.send(300);
        site.call("run").assertFailure(2, "maxmemory-policy allkeys-lru", "noeviction");
        assertThat(keys(server, "*")).isEmpty();

        setPolicy(server, "volatile-lru");
        site.catchUp();
        assertBothReadsExact();

        setPolicy(server, "allkeys-lfu");
        site.call("run").assertFailure(2, "maxmemory-policy allkeys-lfu");
    }

    private static void setPolicy(LocalRedis server, String policy) {
        on(
                server,
                redis -> redis.sendCommand(() -> "PROVIDER-CONFIG".getBytes(UTF_8), "SET", "maxmemory-policy", policy));
    }
}
