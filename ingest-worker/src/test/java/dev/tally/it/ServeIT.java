package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.http.Client;
import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import dev.tally.schemas.Event;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** The HTTP API of run and serve, on real servers. */
class ServeIT {
    private static final String ONE = "/v1/counts?entity=0&last=7d";

    @AutoClose
    final Site site = new Site().set("--shards", "8");

    private final Client client = new Client(Ports.free());

    private String[] listening(String command, String drain) {
        return new String[] {command, "--http", "127.0.0.1:" + client.port(), "--drain", drain};
    }

    /** The counters of every entity in an answer. */
    private static Counts counts(JsonNode answer) {
        Counts counts = new Counts();
        for (JsonNode entity : answer.get("entities")) {
            for (JsonNode counter : entity.get("counters")) {
                for (int i = 0; i < answer.get("periods").size(); i++) {
                    long count = counter.get("series").get(i).asLong();
                    String period = answer.get("periods").get(i).asText();
                    if (count != 0) {
                        counts.add(
                                counter.get("kind").asText(),
                                entity.get("entity").asText(),
                                counter.get("event").asText(),
                                period,
                                count);
                    }
                }
            }
        }
        return counts;
    }

    private JsonNode post(int entities) {
        List<String> ids = IntStream.range(0, entities)
                .mapToObj(rank -> "'" + Traffic.entity(rank) + "'")
                .toList();
        Client.Got got = client.post("/v1/counts", "{'last':'7d','entities':" + ids + "}");
        assertThat(got.status()).as(got.body()).isEqualTo(200);
        return got.json();
    }

    private static long total(JsonNode answer) {
        return answer.at("/sum/counters")
                .valueStream()
                .mapToLong(counter -> counter.get("total").asLong())
                .sum();
    }

    private void awaitWholeAnswer(Site of) {
        of.await(() -> {
            JsonNode answer = post(1_000);
            assertThat(answer.get("complete").asBoolean())
                    .as("%s", answer.get("incomplete"))
                    .isTrue();
            counts(answer).assertEqualTo(of.expected());
        });
    }

    @Test
    void aWorkerServesEveryCounterAndTheSumOfTwentyThousandEntities() {
        site.createTopic(2).send(5_000);
        Tally worker = site.start(listening("run", "0"));
        worker.awaitLog("Serving");

        awaitWholeAnswer(site);
        assertThat(total(post(20_000))).isEqualTo(5_000);
        assertThat(total(client.get("/v1/counts?all=true&kind=entity").json())).isEqualTo(5_000);
        site.call(listening("run", "0")).assertFailure(2, "its own --http");
        worker.stop().assertSuccess();
    }

    @Test
    void aFloodOfJunkEventsLeavesAnswersUsable() {
        Instant now = Instant.now();
        site.createTopic(1)
                .send(IntStream.range(0, 5_000)
                        .mapToObj(i -> Event.of("0", "junk" + i).withTime(now))
                        .toList());
        site.send(List.of(
                Event.of("0", "view").withTime(now).withCount(9),
                Event.of("1", "view").withTime(now)));
        site.catchUp();
        site.start(listening("serve", "0")).awaitLog("Serving");

        JsonNode answer = post(2);
        assertThat(answer.at("/entities/0").findValuesAsText("event"))
                .hasSize(100)
                .contains("view");
        assertThat(answer.at("/entities/0/omittedCounters").asInt()).isEqualTo(4_901);
        assertThat(answer.at("/entities/1").findValuesAsText("event")).containsExactly("view");
        assertThat(client.get("/v1/counts?all=true&event=view").at("/sum/counters/0/total"))
                .isEqualTo("10");
    }

    @Test
    void aStoreThatIsAbsentDownOrEmptiedIsNeverZeros() {
        try (LocalRedis redis = LocalRedis.start("--appendfsync", "always");
                Site own = new Site(Shared.kafka(), redis.url())
                        .set("--shards", "8")
                        .createTopic(2)) {
            own.start(listening("serve", "0")).awaitLog("Serving");
            assertUnavailable(own);

            own.send(1_000);
            own.catchUp();
            awaitWholeAnswer(own);
            redis.kill();
            assertUnavailable(own);

            redis.restart();
            own.await(() -> counts(post(1_000)).assertEqualTo(own.expected()));
            try (Jedis jedis = redis.connect()) {
                jedis.flushAll();
            }
            assertUnavailable(own);

            own.start("run");
            // While the recount runs, whatever calls itself complete must be.
            Waiting.patiently().until(() -> {
                JsonNode answer = client.get("/v1/counts?all=true").json();
                assertThat(answer.path("complete").asBoolean() && total(answer) != 1_000)
                        .as("%s", answer)
                        .isFalse();
                return answer.path("complete").asBoolean();
            });
            awaitWholeAnswer(own);
        }
    }

    private void assertUnavailable(Site of) {
        assertThat(client.get(ONE).status()).isEqualTo(503);
        assertThat(client.get("/health/ready").status()).isEqualTo(503);
        assertThat(client.get("/health/live").status()).isEqualTo(200);
        assertThat(of.call("query", "0").assertFailure(1, "tally: ").out()).isEmpty();
    }

    @Test
    void afterSigtermServeFailsReadinessButNoRequestAndExitsZero() {
        site.createTopic(1).send(100);
        site.catchUp();

        // The longest drain, so that the probes fall within it, and then a short one, to see its end.
        try (TallyProcess draining = terminateInUse("15s")) {
            // As a load balancer does, which needs three failed probes to turn away.
            for (int failedProbes = 0; failedProbes < 3; ) {
                assertThat(client.get(ONE).status()).isEqualTo(200);
                failedProbes += client.get("/health/ready").status() == 503 ? 1 : 0;
            }
        }
        terminateInUse("100ms").await().assertSuccess();
    }

    private TallyProcess terminateInUse(String drain) {
        TallyProcess serve = site.spawn(listening("serve", drain));
        serve.awaitLog("Serving");
        assertThat(client.get(ONE).status()).isEqualTo(200);
        serve.process().requestStop();
        return serve;
    }
}
