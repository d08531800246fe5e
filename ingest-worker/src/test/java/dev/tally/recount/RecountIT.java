package dev.tally.recount;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.it.Counts;
import dev.tally.it.Load;
import dev.tally.it.Result;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.it.operations.Served;
import dev.tally.local.LocalRedis;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class RecountIT {
    @TempDir
    Path directory;

    @AutoClose
    final Site site = new Site().createTopic(RobotSite.PARTITIONS).createReplayTopic();

    @Test
    void workersAndReadersGoOnWithoutErrorOrDip() throws IOException {
        RobotSite robots = new RobotSite(site, directory);
        robots.sendDays(40, 0);
        site.set("--config", robots.countingAll());
        Served worker = Served.start(site, "run");
        Served reader = Served.start(site, "serve");
        site.set("--http", "off");
        site.await(() -> site.counts().assertEqualTo(robots.expected(null)));
        Load load = new Load(500, robots::sendNow);
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Integer> reads = CompletableFuture.supplyAsync(() -> readWhile(done, worker, reader));

        LocalDate since = robots.today.minusDays(7);
        Result recount;
        try (load) {
            recount = site.call(
                    "recount", "--since", since.toString(), "--shards", "5", "--config", robots.withoutRobots());
        } finally {
            done.set(true);
        }
        recount.assertSuccess();
        assertThat(reads.join()).isPositive();

        // The worker still has the former mapping, and so has one that starts later.
        worker.tally().awaitLog("A recount has replaced this worker's mapping");
        robots.sendNow(200);
        site.await(() -> site.counts().assertEqualTo(robots.expected(since)));
        worker.tally().stop().assertSuccess();
        robots.sendNow(200);
        site.call("run", "--until-caught-up", "--shards", "16").assertSuccess();
        site.counts().assertEqualTo(robots.expected(since));
        site.call("verify").assertSuccess();
        assertThat(keys(Shared.redis(), site.name() + ":{*")).allMatch(key -> key.endsWith(":meta"));
    }

    /** No robot visits this entity, so its count may only grow, whichever reader is asked. */
    private static int readWhile(AtomicBoolean done, Served... readers) {
        long last = 0;
        int reads = 0;
        while (!done.get()) {
            var reply = readers[reads++ % readers.length]
                    .http()
                    .get("/v1/counts?step=total&entity=" + RobotSite.HUMANS_ONLY);
            assertThat(reply.status()).as(reply.body()).isEqualTo(200);
            long count = reply.json().findValues("total").get(0).asLong();
            assertThat(count).isPositive().isGreaterThanOrEqualTo(last);
            last = count;
        }
        return reads;
    }

    @Test
    void aDryRunForetellsTheTotalsAndChangesNothing() throws IOException {
        RobotSite robots = new RobotSite(site, directory);
        robots.sendDays(10, 0);
        site.set("--config", robots.countingAll()).catchUp();
        Set<String> keys = keys(Shared.redis(), site.name() + ":*");
        LocalDate since = robots.today.minusDays(4);
        site.set("--config", robots.withoutRobots());

        Result partly = site.call("recount", "--dry-run", "--since", since.toString(), "--format", "jsonl")
                .assertSuccess();
        Result wholly = site.call("recount", "--dry-run", "--shards", "32", "--format", "jsonl")
                .assertSuccess();

        assertThat(sum(partly, "before")).isEqualTo(robots.expected(null).total());
        assertThat(sum(partly, "after")).isEqualTo(robots.expected(since).total());
        assertThat(sum(wholly, "after"))
                .isEqualTo(robots.expected(LocalDate.EPOCH).total());
        assertThat(partly.err()).containsPattern("takes about \\d+ MiB");
        assertThat(keys(Shared.redis(), site.name() + ":*")).isEqualTo(keys);
    }

    private static long sum(Result result, String column) {
        return result.rows().stream()
                .map(row -> row.get(column))
                .mapToLong(JsonNode::asLong)
                .sum();
    }

    @Test
    void aShortLogNamesTheEarliestDateAndAnArchiveReachesFurther() throws IOException {
        RobotSite robots = new RobotSite(site, directory);
        robots.sendDays(20, 10);
        site.set("--config", robots.countingAll()).catchUp();
        String archive = directory.resolve("archive").toString();
        site.call("archive", archive, "--until-caught-up").assertSuccess();
        robots.deleteRecords();
        robots.sendDays(9, 0);
        site.catchUp();
        site.set("--config", robots.withoutRobots());
        LocalDate earliest = robots.today.minusDays(7);

        site.call("recount").assertFailure(1, "--since " + earliest, "as it was");
        site.call("recount", "--since", earliest.minusDays(1).toString()).assertFailure(1, "--since " + earliest);
        site.call("recount", "--since", "last week").assertFailure(2, "--since must be a date");
        site.call("recount", "--since", earliest.toString(), "--zone", "Asia/Tokyo")
                .assertFailure(2, "leave out --since");
        site.call("recount", "--since", earliest.toString()).assertSuccess();
        site.counts().assertEqualTo(robots.expected(earliest));
        site.call("verify").assertSuccess();

        site.call("recount", archive, "--zone", "Asia/Tokyo", "--resolution", "hour")
                .assertSuccess();
        site.call("verify", archive).assertSuccess();
        robots.sendNow(50);
        site.call("run", "--until-caught-up", "--zone", "UTC", "--resolution", "day")
                .assertSuccess();
        Counts days = Counts.of(site.call("export", "--step", "day", "--format", "jsonl")
                .assertSuccess()
                .rows());
        days.assertEqualTo(robots.expected(LocalDate.EPOCH, java.time.ZoneId.of("Asia/Tokyo"), id -> id));
    }

    @Test
    void aSplitGetsItsHistoryAndTwoIdsBecomeOne() throws IOException {
        RobotSite robots = new RobotSite(site, directory);
        robots.sendDays(5, 0);
        site.set("--config", robots.countingAll()).catchUp();
        Path table = java.nio.file.Files.writeString(directory.resolve("merged.csv"), "old,new\n2,1\n", UTF_8);
        String config = robots.config(
                "merging",
                "tables:\n  merged: " + table + "\n",
                "entity: {expr: \"tables.merged[?record.id].orValue(record.id)\"}",
                "split: {agent: [human, robot]}");

        site.call("recount", "--config", config).assertSuccess();

        robots.sendNow(100);
        site.catchUp();
        Counts humans = Counts.of(site.call("export", "--where", "agent=human", "--format", "jsonl")
                .assertSuccess()
                .rows());
        humans.assertEqualTo(
                robots.expected(LocalDate.EPOCH, java.time.ZoneOffset.UTC, id -> id.equals("2") ? "1" : id));
        site.call("verify").assertSuccess();
    }

    @Test
    void aReplayedDeadLetterCountsOnce() throws IOException {
        RobotSite robots = new RobotSite(site, directory);
        robots.sendDays(10, 0);
        String wrong = robots.config("wrong", "", "entity: id", "allowed-events: [view]");
        site.set("--config", wrong).catchUp();
        site.set("--config", robots.countingAll());
        site.call("dead-letters", "replay").assertSuccess();
        site.catchUp();
        site.counts().assertEqualTo(robots.expected(null));

        site.call("recount", "--since", robots.today.minusDays(4).toString()).assertSuccess();
        site.counts().assertEqualTo(robots.expected(null));
        site.call("verify").assertSuccess();

        site.call("recount").assertSuccess();
        site.counts().assertEqualTo(robots.expected(null));
        site.call("verify").assertSuccess();
    }

    @Test
    void aStoreMovesToOtherServersWithoutItsLog() throws IOException {
        try (LocalRedis first = LocalRedis.start();
                LocalRedis second = LocalRedis.start();
                LocalRedis third = LocalRedis.start()) {
            RobotSite robots = new RobotSite(site, directory);
            robots.sendDays(40, 0);
            site.set("--redis", first.url())
                    .set("--shards", "256")
                    .set("--config", robots.countingAll())
                    .catchUp();
            robots.deleteRecords();
            Tally worker = site.start("run");

            site.call("recount", "--shards", "16", "--redis", first.url(), "--redis", second.url())
                    .assertSuccess();
            robots.sendNow(100);
            site.await(() -> site.counts().assertEqualTo(robots.expected(null)));
            assertThat(keys(second, "*:sealed:*")).isNotEmpty();

            site.call("recount", "--shards", "7", "--redis", third.url(), "--from", second.url(), "--from", first.url())
                    .assertSuccess();
            robots.sendNow(100);
            site.await(() -> site.counts().assertEqualTo(robots.expected(null)));
            for (LocalRedis former : List.of(first, second)) {
                assertThat(keys(former, "*")).allMatch(key -> key.endsWith(":meta") || key.endsWith(":paused"));
            }
            worker.stop().assertSuccess();

            site.set("--redis", third.url()).set("--shards");
            robots.sendNow(100);
            site.catchUp();
            site.counts().assertEqualTo(robots.expected(null));
            long total =
                    site.call("query", "--all", "--step", "total", "--format", "jsonl").assertSuccess().rows().stream()
                            .mapToLong(row -> row.get("count").asLong())
                            .sum();
            assertThat(total).isEqualTo(robots.expected(null).total());
        }
    }

    static Set<String> keys(LocalRedis server, String pattern) {
        try (Jedis jedis = server.connect()) {
            return jedis.keys(pattern);
        }
    }
}
