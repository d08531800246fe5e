package dev.tally.recount;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Counts;
import dev.tally.it.Result;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.local.LocalRedis;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** What a recount does to the store's other kinds of data, and what becomes of it when Redis loses some. */
class RecountedDataIT {
    private static final String VISITORS = "uniques: true\n    visitor: who";
    private static final String HUMANS = "if: \"record.agent != 'robot'\"";

    @TempDir
    Path directory;

    @AutoClose
    final Site site = new Site().createTopic(RobotSite.PARTITIONS).createReplayTopic();

    @Test
    void visitorsAndMinutesAreMadeAnewWhereTheLogCoversThem() throws IOException {
        RobotSite robots = new RobotSite(site, directory);
        robots.lateDays = 3;
        robots.sendDays(70, 0);
        site.set("--recent", "168h")
                .set("--config", robots.config("all", "", "entity: id", VISITORS))
                .catchUp();
        LocalDate since = robots.today.minusDays(4);

        site.call(
                        "recount",
                        "--since",
                        since.toString(),
                        "--shards",
                        "21",
                        "--config",
                        robots.config("humans", "", "entity: id", VISITORS, HUMANS))
                .assertSuccess();

        site.counts().assertEqualTo(robots.expected(since));
        assertThat(site.call("verify").assertSuccess().err()).contains("So is every sketch");
        assertThat(visitors().err()).doesNotContain("recount");
        assertThat(total("--last", "160h", "--step", "minute"))
                .isPositive()
                .isEqualTo(total("--last", "160h", "--step", "total"));
        assertThat(site.call("query", "--all", "--last", "160h", "--step", "minute")
                        .err())
                .doesNotContain("minute");
    }

    @Test
    void breakdownsAreCopiedAndCorrected() throws IOException {
        RobotSite robots = new RobotSite(site, directory);
        robots.sendDays(40, 0);
        String breakdown = "breakdown: {who: who}";
        site.set("--config", robots.config("all", "", "entity: id", breakdown)).catchUp();
        LocalDate since = robots.today.minusDays(3);

        site.call(
                        "recount",
                        "--since",
                        since.toString(),
                        "--shards",
                        "5",
                        "--config",
                        robots.config("humans", "", "entity: id", breakdown, HUMANS))
                .assertSuccess();

        site.call("verify").assertSuccess();
        site.counts().assertEqualTo(robots.expected(since));
        site.call("recount", "--since", robots.today.plusDays(2).toString(), "--shards", "7")
                .assertSuccess();
        site.call("verify").assertSuccess();
        try (Jedis redis = Shared.redis().connect()) {
            assertThat(redis.keys(site.name() + ":g*:by-sealed-pages:*")).isNotEmpty();
        }
    }

    @Test
    void anErasedEntityStaysErased() throws IOException {
        RobotSite robots = new RobotSite(site, directory);
        robots.sendDays(10, 0);
        site.set("--config", robots.countingAll()).catchUp();
        site.call("erase", "1", "--yes").assertSuccess();
        LocalDate since = robots.today.minusDays(3);

        site.call("recount", "--since", since.toString(), "--shards", "5", "--config", robots.withoutRobots())
                .assertSuccess();

        Counts expected = robots.expected(since);
        expected.asMap().keySet().removeIf(counter -> counter.entity().equals("1"));
        site.counts().assertEqualTo(expected);
        site.call("verify").assertSuccess();
    }

    private long total(String... range) {
        return site
                .call("query", "--all", "--format", "jsonl", range[0], range[1], range[2], range[3])
                .assertSuccess()
                .rows()
                .stream()
                .mapToLong(row -> row.get("count").asLong())
                .sum();
    }

    private Result visitors() {
        return site.call("query", "1", "2", "--visitors", "--last", "4m", "--step", "month", "--format", "jsonl")
                .assertSuccess();
    }

    @Test
    void visitorsThatTheLogDoesNotCoverMoveAsTheyAreAndAreMarkedIfTheyWouldDiffer() throws IOException {
        RobotSite robots = new RobotSite(site, directory);
        robots.sendDays(40, 10);
        site.set("--config", robots.config("all", "", "entity: id", VISITORS)).catchUp();
        robots.deleteRecords();
        robots.sendDays(9, 0);
        site.catchUp();
        Result before = visitors();
        String since = robots.today.minusDays(5).toString();

        site.call("recount", "--shards", "3").assertSuccess();
        site.call("recount", "--since", since).assertSuccess();
        assertThat(visitors().out()).isEqualTo(before.out());
        assertThat(visitors().err()).doesNotContain("recount");

        site.call("recount", "--since", since, "--config", robots.config("humans", "", "entity: id", VISITORS, HUMANS))
                .assertSuccess();
        assertThat(visitors().err()).contains("a recount could not take visitors out");
        site.call("verify").assertSuccess();
    }

    @Test
    void theRepairOutlastsAForgottenSwitchALostRedisAndARestore() throws IOException {
        try (LocalRedis server = LocalRedis.start();
                LocalRedis other = LocalRedis.start();
                Jedis redis = server.connect()) {
            RobotSite robots = new RobotSite(site, directory);
            robots.sendDays(10, 0);
            site.set("--redis", server.url())
                    .set("--config", robots.countingAll())
                    .catchUp();
            Map<String, byte[]> before = new HashMap<>();
            redis.keys("*").forEach(key -> before.put(key, redis.dump(key)));
            site.call("recount", "--config", robots.withoutRobots(), "--from", server.url(), "--redis", other.url())
                    .assertSuccess();

            redis.flushAll();
            before.forEach((key, dump) -> redis.restore(key, 0, dump));
            robots.sendNow(100);
            Tally worker = site.start("run");
            site.await(() -> site.counts().assertEqualTo(robots.expected(LocalDate.EPOCH)));

            String backups = directory.resolve("backups").toString();
            site.call("backup", backups).assertSuccess();
            try (Jedis moved = other.connect()) {
                moved.flushAll();
            }
            robots.sendNow(100);
            site.set("--redis", other.url());
            site.await(() -> site.counts().assertEqualTo(robots.expected(LocalDate.EPOCH)));
            worker.stop().assertSuccess();

            site.call("restore", backups, "--overwrite").assertSuccess();
            site.catchUp();
            site.counts().assertEqualTo(robots.expected(LocalDate.EPOCH));
            site.call("verify").assertSuccess();
        }
    }
}
