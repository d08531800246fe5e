package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class EraseIT {
    private static final String ERASED = "jane.doe@example.com";
    private static final List<String> ENTITIES = List.of(ERASED, "1", "2", "3", "4", "5");

    @AutoClose
    final Site site = new Site()
            .set("--shards", "4")
            .set("--recent", "48h")
            .createTopic(2)
            .createReplayTopic();

    @AutoClose
    final Jedis redis = Shared.redis().connect();

    @TempDir
    Path directory;

    private final Instant now = Instant.now();

    @BeforeEach
    void countTwoKindsWithVisitors() throws IOException {
        site.set(
                "--config",
                Files.writeString(directory.resolve("tally.yaml"), """
                topics:
                  %s:
                    counters:
                      - {kind: user, entity: user, event: event, time: time, visitor: visitor, uniques: day}
                      - {kind: shop, entity: shop, event: event, time: time, visitor: visitor, uniques: month, breakdown: {user: user}}
                """.formatted(site.topic()))
                        .toString());
    }

    @Test
    void removesEveryTraceWithNoWorkerAndDropsWhatIsStillInTheLog() {
        sendHistory();
        site.catchUp();
        sendHistory();
        assertThat(keysNaming(ERASED)).isNotEmpty();

        assertThat(site.call("erase", ERASED).assertFailure(2, "--yes").out()).contains("kind user, 1 have counts");
        erase(ERASED);

        assertThat(keysNaming(ERASED)).isEmpty();
        site.catchUp();
        assertErased();
        site.call("verify").assertSuccess();
    }

    @Test
    void aRunningWorkerDropsLateEventsAndCountsThoseOfLaterDays() {
        site.start("run");
        sendHistory();
        site.awaitExact();

        erase(ERASED);
        sendHistory();
        expectNothingOf(ERASED);
        site.await(this::assertErased);

        Instant tomorrow = now.plus(Duration.ofDays(1));
        send(ERASED, "1", tomorrow);
        erase("2");
        site.awaitExact();
        assertThat(site.counts().asMap().keySet())
                .anyMatch(counter -> counter.entity().equals(ERASED));
    }

    @Test
    void aKindSparesTheOtherEntitiesOfThatId() {
        sendHistory();
        site.catchUp();

        site.call("erase", "1", "--kind", "shop", "--yes").assertSuccess();
        sendHistory();
        site.catchUp();

        site.expected()
                .asMap()
                .keySet()
                .removeIf(counter ->
                        counter.entity().equals("1") && counter.kind().equals("shop"));
        site.assertExact();
        assertTotals();
        site.call("verify").assertSuccess();
    }

    @Test
    void staysErasedAfterARestoreALostRedisAndARebuildWithoutTheTopic() {
        String backups = directory.resolve("backups").toString();
        String archive = directory.resolve("archive").toString();
        sendHistory();
        site.catchUp();
        site.call("backup", backups).assertSuccess();
        erase(ERASED);

        loseRedis();
        site.call("restore", backups).assertSuccess();
        assertErased();

        loseRedis();
        site.catchUp();
        assertErased();

        site.call("archive", archive, "--until-caught-up").assertSuccess();
        try (Admin admin = site.kafka().admin()) {
            Topics.get(admin.deleteTopics(List.of(site.name() + ".erasures")).all());
        }
        site.call("restore", backups, "--overwrite").assertSuccess();
        assertErased();

        loseRedis();
        site.call("rebuild", archive).assertSuccess();
        assertErased();
        site.call("verify", archive).assertSuccess();
    }

    @Test
    void aWorkerErasesAgainWhatARollbackBringsBack() {
        sendHistory();
        site.catchUp();
        Map<String, byte[]> earlier = new HashMap<>();
        redis.keys(site.name() + ":*").forEach(key -> earlier.put(key, redis.dump(key)));
        erase(ERASED);
        site.start("run").awaitLog("Counting");

        try (var rollback = redis.multi()) {
            earlier.keySet().forEach(rollback::del);
            earlier.forEach((key, dump) -> rollback.restore(key, 0, dump));
            rollback.exec();
        }

        site.await(this::assertErased);
    }

    @Test
    void takesAHundredThousandIdsFromStandardInputAndABackupKeepsThem() {
        sendHistory();
        site.catchUp();
        String ids =
                IntStream.range(3, 100_002).mapToObj(id -> id + "\r\n").collect(Collectors.joining("", "", ERASED));

        Result erased =
                new TallyThread(site.args("erase", "--ids", "-", "--yes"), Map.of(), ids.getBytes(UTF_8)).await();

        assertThat(erased.assertSuccess().out()).contains("100000 id(s)", "99996 have no counts");
        site.call("backup", directory.toString()).assertSuccess();
        site.call("restore", directory.toString(), "--overwrite").assertSuccess();
        sendHistory();
        site.catchUp();
        List.of("3", "4", "5", ERASED).forEach(this::expectNothingOf);
        assertErased();
    }

    @Test
    void takesTheIdOutOfOtherEntitiesBreakdownsAlsoWhereTheyFillManyPages() {
        Instant lastMonth = now.minus(Duration.ofDays(40));
        sendHistory();
        for (int user = 100; user < 1_100; user++) {
            send("user-" + user, "1", lastMonth);
        }
        site.catchUp();

        site.call("erase", ERASED, "user-100", "--kind", "user", "--yes").assertSuccess();
        send(ERASED, "1", lastMonth);
        site.catchUp();

        site.expected()
                .asMap()
                .keySet()
                .removeIf(counter -> counter.kind().equals("user")
                        && Set.of(ERASED, "user-100").contains(counter.entity()));
        site.assertExact();

        assertThat(site.call(
                                "query",
                                "1",
                                "--kind",
                                "shop",
                                "--where",
                                "user=user-101",
                                "--last",
                                "all",
                                "--step",
                                "total",
                                "--format",
                                "jsonl")
                        .assertSuccess()
                        .rows())
                .extracting(row -> row.get("count").asLong())
                .containsExactly(1L);
        Result ofErased = site.call(
                        "query",
                        "1",
                        "--kind",
                        "shop",
                        "--where",
                        "user=user-100",
                        "--last",
                        "all",
                        "--format",
                        "jsonl")
                .assertSuccess();
        assertThat(ofErased.rows()).allMatch(row -> row.get("count").asLong() == 0);
        site.call("verify").assertSuccess();

        erase("1");
        erase(ERASED);
        assertErased();
        assertThat(keysNaming("user-101")).noneMatch(key -> key.contains("by-"));
        site.call("verify").assertSuccess();
    }

    @Test
    void erasesAnEntityWithAFloodOfEventNames() {
        List<ProducerRecord<byte[], byte[]>> flood = new ArrayList<>();
        for (Instant time : List.of(now, now.minus(Duration.ofDays(40)))) {
            for (int i = 0; i < 1_500; i++) {
                String event = "an-event-with-a-name-that-is-long-enough-to-fill-a-month-" + i;
                String user = i % 100 == 0 ? "2" : ERASED;
                String json = "{\"user\": \"%s\", \"shop\": \"1\", \"event\": \"%s\", \"time\": \"%s\"}"
                        .formatted(user, event, time);
                flood.add(new ProducerRecord<>(site.topic(), json.getBytes(UTF_8)));
                String day = LocalDate.ofInstant(time, ZoneOffset.UTC).toString();
                site.expected().add("user", user, event, day, 1).add("shop", "1", event, day, 1);
            }
        }
        site.sendRecords(flood);
        site.catchUp();
        assertThat(keysNaming(ERASED)).anyMatch(key -> key.contains(":sealed-pages:"));

        erase(ERASED);

        site.assertExact();
        assertThat(keysNaming(ERASED)).isEmpty();
        site.call("verify").assertSuccess();
    }

    @Test
    void staysErasedThroughRecounts() {
        sendHistory();
        site.catchUp();
        erase(ERASED);
        sendHistory();
        expectNothingOf(ERASED);

        site.set("--shards", "3").call("recount").assertSuccess();
        assertErased();
        site.call("verify").assertSuccess();

        site.set("--shards", "2")
                .call(
                        "recount",
                        "--since",
                        LocalDate.ofInstant(now, ZoneOffset.UTC).minusDays(1).toString())
                .assertSuccess();
        assertErased();
        site.call("verify").assertSuccess();

        site.call("drop", "--yes").assertSuccess();
        assertThat(redis.keys(site.name() + ":*")).isEmpty();
    }

    /** Counts of every age, so that they lie in minutes, live days and sealed months. */
    private void sendHistory() {
        for (long minutes : new long[] {0, 5, 90, 60 * 24 * 3, 60 * 24 * 40}) {
            for (int i = 0; i < ENTITIES.size(); i++) {
                send(ENTITIES.get(i), ENTITIES.get((i + 1) % ENTITIES.size()), now.minus(Duration.ofMinutes(minutes)));
            }
        }
    }

    private void send(String user, String shop, Instant time) {
        String json =
                "{\"user\": \"%s\", \"shop\": \"%s\", \"event\": \"view\", \"visitor\": \"v%d\", \"time\": \"%s\"}"
                        .formatted(user, shop, site.expected().total(), time);
        long sentAt = Math.max(
                time.toEpochMilli() - Duration.ofHours(23).plusMinutes(59).toMillis(), now.toEpochMilli());
        site.sendRecords(
                List.of(new ProducerRecord<>(site.topic(), null, sentAt, user.getBytes(UTF_8), json.getBytes(UTF_8))));
        String day = LocalDate.ofInstant(time, ZoneOffset.UTC).toString();
        site.expected().add("user", user, "view", day, 1).add("shop", shop, "view", day, 1);
    }

    private void erase(String id) {
        site.call("erase", id, "--yes").assertSuccess();
        expectNothingOf(id);
    }

    private void expectNothingOf(String id) {
        site.expected().asMap().keySet().removeIf(counter -> counter.entity().equals(id));
    }

    private void loseRedis() {
        redis.keys(site.name() + ":*").forEach(redis::del);
    }

    private void assertErased() {
        site.assertExact();
        assertTotals();
        assertThat(keysNaming(ERASED)).isEmpty();
    }

    private void assertTotals() {
        assertThat(sum("query", "--all", "--last", "all"))
                .isEqualTo(site.expected().total());
        assertThat(sum("query", "--all", "--last", "3h"))
                .isEqualTo(sum("export", "--last", "3h"))
                .isPositive();
    }

    private long sum(String... command) {
        String[] call = Stream.concat(Stream.of(command), Stream.of("--step", "total", "--format", "jsonl"))
                .toArray(String[]::new);
        return site.call(call).assertSuccess().rows().stream()
                .mapToLong(row -> row.get("count").asLong())
                .sum();
    }

    /** Looks into every key, whatever its kind. */
    private List<String> keysNaming(String id) {
        return redis.keys(site.name() + ":*").stream()
                .filter(key -> switch (redis.type(key)) {
                    case "hash" -> redis.hgetAll(key).toString().contains(id);
                    case "zset" -> redis.zrange(key, 0, -1).toString().contains(id);
                    case "none" -> false;
                    default -> throw new AssertionError(key + " is of a type that this test cannot read");
                })
                .toList();
    }
}
