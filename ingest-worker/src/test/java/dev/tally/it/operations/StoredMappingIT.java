package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Positions;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.local.LocalRedis;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** The configuration file is forgotten, or differs between workers. */
class StoredMappingIT {
    private static final int PARTITIONS = 4;

    @TempDir
    Path directory;

    @AutoClose
    private final Site site = newSite(Shared.redis().url());

    private static Site newSite(String redis) {
        return new Site(Shared.kafka(), redis)
                .set("--shards", "8")
                .createTopic(PARTITIONS)
                .createReplayTopic();
    }

    private String config(String yaml) throws IOException {
        return Files.writeString(Files.createTempFile(directory, "tally", ".yaml"), yaml)
                .toString();
    }

    private String withoutRobots(Site site) throws IOException {
        return config("topics: {%s: {where: {entity: {not: robot}}}}".formatted(site.topic()));
    }

    /** A person's view and a robot's, to each partition. */
    private static void visit(Site site, boolean robotsCount) {
        Event person = site.traffic().next(1).get(0);
        Event robot = Event.of("robot", "view").withTime(person.time());
        for (int partition = 0; partition < PARTITIONS; partition++) {
            Event view = Event.of("person", "view").withTime(person.time());
            site.sendRecords(List.of(site.record(partition, view), site.record(partition, robot)));
            site.expect(robotsCount ? List.of(view, robot) : List.of(view));
        }
    }

    @Test
    void aWorkerWithoutTheFileTakesTheStoresMappingAndTopicsUntilToldOtherwise() throws IOException {
        visit(site, false);
        site.call("run", "--until-caught-up", "--config", withoutRobots(site)).assertSuccess();
        visit(site, false);
        String topic = site.topic();

        site.set("--topic");
        assertThat(site.catchUp().err()).contains("taking the store's", "Counting " + topic);
        site.assertExact();
        site.call("verify").assertSuccess();
        assertThat(site.call("status").assertSuccess().out()).contains(topic);

        site.set("--topic", topic);
        visit(site, false);
        site.call("run", "--until-caught-up", "--duplicate-window", "10").assertSuccess();
        site.assertExact();

        visit(site, true);
        site.call("run", "--until-caught-up", "--config", config("topics: {}")).assertSuccess();
        visit(site, true);
        site.catchUp();
        site.assertExact();
    }

    @Test
    void aLostStoreIsCountedAgainByItsMapping() throws IOException {
        try (LocalRedis redis = LocalRedis.start();
                Site lost = newSite(redis.url());
                Jedis jedis = redis.connect()) {
            visit(lost, false);
            lost.call("run", "--until-caught-up", "--config", withoutRobots(lost))
                    .assertSuccess();
            jedis.flushAll();

            assertThat(lost.catchUp().err()).containsPattern("Records: [1-9]\\d* counted");
            lost.assertExact();

            String live = jedis.keys(lost.name() + ":*").stream()
                    .filter(key -> key.matches(".*}:(live|sealed):.*"))
                    .findFirst()
                    .orElseThrow();
            jedis.del(jedis.keys(live.substring(0, live.indexOf('}')) + "}:*").toArray(String[]::new));
            assertThat(lost.catchUp().err())
                    .containsPattern("Records: [1-9]\\d* counted again")
                    .doesNotContain(" 0 counted");
            lost.assertExact();
        }
    }

    @Test
    void sendersAndARebuildWithoutTheFileJudgeRecordsAsTheStoreDoes() throws IOException {
        try (LocalRedis redis = LocalRedis.start();
                Site shop = newSite(redis.url());
                Jedis jedis = redis.connect()) {
            String rules = config("topics: {%s: {entity: sku, event: {const: sale}}}".formatted(shop.topic()));
            shop.call("run", "--until-caught-up", "--config", rules).assertSuccess();
            String sale = "{\"sku\": \"hat\", \"time\": \"%s\"}";
            Instant now = Instant.now();
            String file = Files.writeString(directory.resolve("sales.jsonl"), sale.formatted(now))
                    .toString();
            String archive = directory.resolve("archive").toString();
            shop.set("--topic");

            assertThat(shop.call("preview", file).assertSuccess().out()).contains("hat", "sale");
            shop.call("publish", file).assertSuccess();
            shop.expect(List.of(Event.of("hat", "sale").withTime(now)));
            shop.call("archive", archive, "--until-caught-up").assertSuccess();
            jedis.flushAll();
            shop.call("rebuild", archive).assertSuccess();

            shop.assertExact();
            shop.call("offsets").assertSuccess();
        }
    }

    @Test
    void aCollectorWithoutTheFileTakesTheSitesOwnEvents() throws Exception {
        String rules = config("topics: {%s: {entity: sku, event: {const: sale}}}".formatted(site.topic()));
        site.call("run", "--until-caught-up", "--config", rules).assertSuccess();
        Instant now = Instant.now();

        Served collector = Served.start(
                site, "collect", "--spool", directory.resolve("spool").toString());
        collector.http().post("/v1/events", "{\"sku\": \"hat\", \"time\": \"%s\"}".formatted(now));

        site.expect(List.of(Event.of("hat", "sale").withTime(now)));
        site.start("run");
        site.awaitExact();
    }

    @Test
    void aRunningWorkerWithoutTheFileDoesNotUndoANewMapping() throws IOException {
        visit(site, true);
        Tally bare = site.start("run");
        site.awaitExact();
        Tally configured = site.start("run", "--config", withoutRobots(site));
        new Positions(site).awaitMembers(2);
        site.await(() -> assertThat(site.call("status").out()).contains("mappings differ"));

        configured.stop().assertSuccess();
        bare.awaitLog("Taking the store's new mapping");
        visit(site, false);

        site.awaitExact();
        site.call("verify").assertSuccess();
    }

    @Test
    void workersThatGoOnDifferingShowInStatusAndTheLog() throws IOException {
        String more = site.topic() + "-more";
        site.kafka().createTopic(more, 1);
        Tally one = site.start("run", "--config", withoutRobots(site));
        Tally other = site.start("run", "--config", config("topics: {%s: {}}".formatted(more)));

        Stream.of(one, other).forEach(worker -> worker.awaitLog("mappings differ", "topics differ"));
        site.call("status", "--strict").assertFailure(1, "mappings differ", "topics differ");

        other.stop().assertSuccess();
        one.awaitLog("one configuration again");
        assertThat(site.call("status").out()).doesNotContain("differ");
    }
}
