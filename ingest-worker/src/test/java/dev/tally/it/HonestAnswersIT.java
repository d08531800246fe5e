package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.http.Client;
import dev.tally.local.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** What answers say when their figures alone would mislead. */
class HonestAnswersIT {
    private static final List<String> COMMANDS = List.of(
            "query 1", "query 1 2", "query --all", "export", "top", "query 1 --visitors", "query --all --visitors");
    private static final List<String> PATHS = List.of(
            "/v1/counts?entity=1",
            "/v1/counts?entity=1&entity=2",
            "/v1/counts?all=true",
            "/v1/top?limit=5",
            "/v1/visitors?entity=1",
            "/v1/visitors?all=true");

    @AutoClose
    private final Site site = new Site().inZone("UTC").set("--shards", "2");

    @AutoClose
    private final Admin admin = site.kafka().admin();

    @TempDir
    private Path directory;

    private final LocalDate today = LocalDate.now(ZoneOffset.UTC);
    private final String earlier = today.minusDays(5).toString();

    private void configure(String rules) throws IOException {
        Path file = Files.writeString(directory.resolve("tally.yaml"), "topics: {" + site.topic() + ": " + rules + "}");
        site.set("--config", file.toString());
    }

    private ProducerRecord<byte[], byte[]> record(int partition, String event, Object day, String device) {
        String json =
                "{'entity':'1','visitor':'v','event':'%s','time':'%s','device':'%s'}".formatted(event, day, device);
        return new ProducerRecord<>(
                site.topic(), partition, null, json.replace('\'', '"').getBytes(UTF_8));
    }

    private void sendViews(int partition, int count) {
        site.sendRecords(Collections.nCopies(count, record(partition, "view", earlier, "")));
    }

    private Result call(String command) {
        return site.call(command.split(" ", -1));
    }

    private Client listen(String command) {
        int port = Ports.free();
        site.start(command, "--http", "127.0.0.1:" + port, "--drain", "0s").awaitLog("Serving");
        return new Client(port);
    }

    private static JsonNode answer(Client client, String path) {
        Client.Got got = client.get(path);
        assertThat(got.status()).as(got.body()).isEqualTo(200);
        return got.json();
    }

    private void deleteBefore(int partition, long offset) {
        Topics.get(admin.deleteRecords(
                        Map.of(new TopicPartition(site.topic(), partition), RecordsToDelete.beforeOffset(offset)))
                .all());
    }

    @Test
    void aStoppedPartitionMarksEveryPeriodAtOnceAndTakesNoFigureAway() throws IOException {
        configure("{uniques: true}");
        site.createTopic(2);
        sendViews(0, 3);
        site.catchUp();
        sendViews(0, 4);
        deleteBefore(0, 5);
        call("run --until-caught-up").assertFailure(1, "--accept");
        Client client = listen("serve");

        for (String command : COMMANDS) {
            assertThat(call(command + " --to " + earlier).assertSuccess().err())
                    .contains("incomplete: counting has stopped in the partition " + site.topic() + "-0");
        }
        for (String path : PATHS) {
            assertThat(answer(client, path + "&to=" + earlier).findValuesAsText("reason"))
                    .containsExactly("stopped");
        }
        assertThat(client.get(PATHS.get(0)).at("/entities/0/counters/0/total")).isEqualTo("3");
        assertThat(client.get("/health/ready").status()).isEqualTo(200);

        call("offsets --accept").assertSuccess();
        assertThat(answer(client, PATHS.get(0)).findValuesAsText("reason")).containsOnly("gap");
        site.catchUp();
        assertThat(client.get(PATHS.get(0)).at("/entities/0/counters/0/total")).isEqualTo("5");
    }

    @Test
    void aRecountGivesNoZerosUnlessAskedTo() throws IOException {
        configure("{uniques: true}");
        site.createTopic(2);
        sendViews(0, 3);
        sendViews(1, 2);
        site.catchUp();
        Client client = listen("serve");
        // The gap holds the recount short of its end for as long as the test needs.
        deleteBefore(0, 2);
        try (Jedis redis = Shared.redis().connect()) {
            redis.del(redis.keys(site.name() + ":*").toArray(String[]::new));
        }
        call("run --until-caught-up").assertFailure(1, "--accept");

        for (String path : PATHS) {
            Client.Got refused = client.get(path);
            assertThat(refused.status()).as(path).isEqualTo(503);
            assertThat(refused.body()).contains("has not caught up", "partial=true");
            assertThat(answer(client, path + "&partial=true").findValuesAsText("reason"))
                    .contains("catching-up");
        }
        assertThat(client.get("/health/ready").status()).isEqualTo(503);
        Client worker = listen("run");
        assertThat(worker.get("/health/ready").status()).isEqualTo(503);
        assertThat(worker.get("/health/live").status()).isEqualTo(200);
        for (String command : COMMANDS) {
            assertThat(call(command + " --format jsonl")
                            .assertFailure(1, "has not caught up", "--partial")
                            .out())
                    .isEmpty();
            assertThat(call(command + " --partial").assertSuccess().err()).contains("incomplete: a first count");
        }

        call("offsets --accept").assertSuccess();
        site.await(() -> assertThat(worker.get("/health/ready").status()).isEqualTo(200));
        assertThat(client.get(PATHS.get(0)).at("/entities/0/counters/0/total")).isEqualTo("3");
        assertThat(client.get("/health/ready").status()).isEqualTo(200);
    }

    @Test
    void aNewTopicThatHasNotCaughtUpTakesNoFigureAway() {
        site.createTopic(1);
        sendViews(0, 3);
        site.catchUp();
        // A new partition's first records are gone, so it is never read to its end.
        Topics.get(admin.createPartitions(Map.of(site.topic(), NewPartitions.increaseTo(2)))
                .all());
        site.sendTo(1, 4);
        deleteBefore(1, 2);
        call("run --until-caught-up").assertFailure(1, "--accept");
        Client client = listen("serve");

        JsonNode answer = answer(client, PATHS.get(0));

        assertThat(answer.findValuesAsText("reason")).containsExactly("catching-up", "stopped");
        assertThat(answer.at("/entities/0/counters/0/total").asLong()).isEqualTo(3);
        assertThat(client.get("/health/ready").status()).isEqualTo(200);
        assertThat(call("export").assertSuccess().err()).contains("a new topic or partition");
    }

    @Test
    void aMistypedKindIsRefusedAndAnUnseenEventIsNamed() throws IOException {
        configure("{kind: listing, uniques: true}");
        site.createTopic(1);
        sendViews(0, 3);
        site.catchUp();
        Client client = listen("serve");

        call("query 1 --kind entity").assertFailure(2, "take one of listing");
        for (String command : COMMANDS) {
            call(command + " --kind listng").assertFailure(2, "--kind names listng", "did you mean listing?");
            assertThat(call(command + " --kind listing --event view --event veiw")
                            .assertSuccess()
                            .err())
                    .containsOnlyOnce("never seen")
                    .contains("the event veiw under the kind listing (did you mean view?)");
            assertThat(call(command + " --event view --from " + today)
                            .assertSuccess()
                            .err())
                    .doesNotContain("never seen");
        }
        for (String path : PATHS) {
            Client.Got refused = client.get(path + "&kind=listng");
            assertThat(refused.status()).isEqualTo(400);
            assertThat(refused.body()).contains("did you mean listing?");
            assertThat(answer(client, path + "&event=view&event=veiw")
                            .path("unknownEvents")
                            .findValuesAsText("event"))
                    .containsExactly("veiw");
            assertThat(answer(client, path + "&event=view&last=1d").has("unknownEvents"))
                    .isFalse();
        }

        site.sendRecords(List.of(record(0, "veiw", today, "")));
        site.catchUp();
        site.await(() -> assertThat(
                        answer(client, "/v1/counts?entity=2&event=veiw").has("unknownEvents"))
                .isFalse());
    }

    @Test
    void anEventPastTheListsOfNamesHasBeenSeen() {
        site.createTopic(1);
        site.sendRecords(IntStream.range(0, 300)
                .boxed()
                .flatMap(i -> Stream.of(record(0, "old" + i, earlier, ""), record(0, "new" + i, today, "")))
                .toList());
        site.catchUp();

        for (String prefix : List.of("old", "new")) {
            String events = IntStream.rangeClosed(0, 300)
                    .mapToObj(i -> " --event " + prefix + i)
                    .collect(Collectors.joining());
            assertThat(call("query 2" + events).assertSuccess().err())
                    .containsOnlyOnce("never seen")
                    .contains("never seen the event " + prefix + 300);
        }
    }

    @Test
    void aValueThatWasListedLaterMarksThePeriodsThatMayHideIt() throws IOException {
        site.createTopic(1);
        configure("{split: {device: [desktop]}}");
        site.sendRecords(
                List.of(record(0, "view", earlier, "mobile"), record(0, "view", today.minusDays(4), "desktop")));
        site.catchUp();
        Client client = listen("serve");
        String counts = "/v1/counts?entity=1&to=" + today.plusDays(1);
        assertThat(answer(client, counts + "&by=device").get("complete").asBoolean())
                .isTrue();

        configure("{split: {device: [desktop, mobile]}}");
        site.catchUp();
        site.sendRecords(List.of(record(0, "view", today, "mobile")));
        site.catchUp();

        for (String split : List.of("&where=device=mobile", "&where=device=other", "&by=device")) {
            JsonNode answer = answer(client, counts + split);
            assertThat(answer.findValuesAsText("reason")).containsExactly("not-listed");
            assertThat(answer.get("incompletePeriods")).map(JsonNode::asText).containsExactly(earlier);
        }
        assertThat(client.get(counts + "&where=device=mobile").at("/entities/0/counters/0/total"))
                .isEqualTo("1");
        assertThat(answer(client, counts + "&where=device=desktop").findValuesAsText("reason"))
                .isEmpty();
        for (String command : List.of("query 1", "query --all", "export", "top")) {
            assertThat(call(command + " --where device=mobile").assertSuccess().err())
                    .contains("counts of " + earlier, "device did not list mobile");
        }

        // As if the change had been made a week ago: no later count was made under the shorter list.
        try (Jedis redis = Shared.redis().connect()) {
            for (String meta : redis.keys(site.name() + ":*:meta")) {
                List<String> times = redis.hkeys(meta).stream()
                        .filter(field -> field.startsWith("until:"))
                        .toList();
                assertThat(times).hasSize(1);
                redis.hincrBy(meta, times.get(0), -Duration.ofDays(7).toMillis());
            }
        }
        site.catchUp();
        assertThat(call("query 1 --where device=mobile").assertSuccess().err()).doesNotContain("incomplete");
    }
}
