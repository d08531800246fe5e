package dev.tally.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.it.SampleFiles;
import dev.tally.it.SampleFiles.Edit;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Waiting;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class TopIT {
    @AutoClose
    final Site site = new Site().inZone("UTC");

    private List<String> top(String options) {
        return rows(site.call(("top --format jsonl " + options).split(" ")).assertSuccess().rows().stream());
    }

    private static List<String> top(Served server, String query) {
        return rows(server.http()
                .get("/v1/top?wait=30&" + query)
                .json()
                .path("entities")
                .valueStream());
    }

    private static List<String> rows(Stream<JsonNode> rows) {
        return rows.map(row -> row.get("entity").asText() + " " + row.get("count"))
                .toList();
    }

    private static Event view(String id, String day, long count) {
        return Event.of(id, "view").withTime(Instant.parse(day + "T12:00:00Z")).withCount(count);
    }

    @Test
    void followsLateAndNegativeCountsOnADayAMonthOrAnyRange() {
        site.createTopic(2).set("--shards", "8");
        site.call("top").assertFailure(1, "no store");
        site.send(List.of(
                view("a", "2026-02-28", 5),
                view("b", "2026-03-01", 4),
                view("c", "2026-03-01", 3),
                view("c", "2026-03-31", 3),
                view("a", "2026-04-01", 2)));
        site.catchUp();
        Served server = Served.start(site, "serve");
        String march = "event=view&from=2026-03-01&to=2026-03-31";

        assertThat(top("--event view")).containsExactly("a 7", "c 6", "b 4");
        assertThat(top("--from 2026-03-01 --to 2026-03-01")).containsExactly("b 4", "c 3");
        assertThat(top(server, march)).containsExactly("c 6", "b 4");

        site.send(List.of(view("c", "2026-03-01", -6), view("d", "2026-03-15", 4), view("a", "2026-03-02", -1)));
        site.catchUp();

        assertThat(top("--from 2026-03-01 --to 2026-03-31")).containsExactly("b 4", "d 4", "a -1");
        assertThat(top("--from 2026-02-28 --to 2026-03-15 --limit 2")).containsExactly("a 4", "b 4");
        site.await(() -> assertThat(top(server, march)).containsExactly("b 4", "d 4", "a -1"));
        assertThat(site.call("top", "--limit", "1").out()).isEqualTo("""
                RANK  KIND    ENTITY  COUNT
                   1  entity  a           6
                """);
        assertThat(site.call("top", "--event", "unseen").assertSuccess().err()).contains("no counts match");
        assertThat(site.call("top", "--event", "view,phone").err()).contains("repeat it for several");
        site.call("top", "--limit", "0").assertFailure(2, "--limit");
    }

    @Test
    void aRunningWorkerMakesLeadersForSkewedTrafficAndTheyFollowRisers() {
        site.createTopic(2).set("--shards", "2");
        site.send(IntStream.rangeClosed(1, 9_000)
                .mapToObj(rank -> view("e" + rank, "2026-03-01", 1 + 90_000 / rank))
                .toList());
        Served worker = Served.start(site, "run");
        site.send(List.of(view("e1", "2026-03-02", 90_011), view("riser", "2026-03-02", 50_000)));
        site.await(() ->
                assertThat(top("--event view --limit 3")).containsExactly("e1 180012", "riser 50000", "e2 45001"));
        try (Jedis redis = Shared.redis().connect()) {
            Waiting.patiently()
                    .atMost(Waiting.LIMIT.plusMinutes(1))
                    .until(() -> redis.keys(site.name() + ":*:leaders:202603").size() == 2);
        }

        site.send(List.of(view("e9000", "2026-03-02", 60_000), view("e2", "2026-03-01", -45_001)));

        site.await(() -> assertThat(top(worker, "from=2026-03-01&to=2026-03-31&limit=4"))
                .containsExactly("e1 180012", "e9000 60011", "riser 50000", "e3 30001"));
        assertThat(site.call("top --trending --from 2026-03-02 --to 2026-03-02 --limit 3".split(" "))
                        .out())
                .isEqualTo("""
                RANK  KIND    ENTITY  COUNT  PREVIOUS
                   1  entity  e9000   60000        11
                   2  entity  riser   50000         0
                   3  entity  e1      90011     90001
                """);
        site.call("top", "--trending").assertFailure(2, "--trending");

        site.set("--shards").call("recount", "--since", "2026-03-02").assertSuccess();
        assertThat(top("--limit 3")).containsExactly("e1 180012", "e9000 60011", "riser 50000");
    }

    @Test
    void anErasedLeaderLeavesTheListsAndTheStoredLeaders() {
        site.createTopic(1).set("--shards", "1");
        site.send(IntStream.rangeClosed(1, 9_000)
                .mapToObj(rank -> view(rank == 1 ? "secret" : "e" + rank, "2026-03-01", 1 + 90_000 / rank))
                .toList());
        site.catchUp();
        assertThat(storedLeaders()).contains("secret");

        site.call("erase", "secret", "--yes").assertSuccess();
        site.catchUp();

        assertThat(top("--limit 2")).containsExactly("e2 45001", "e3 30001");
        assertThat(storedLeaders()).contains("e2").doesNotContain("secret");
    }

    private String storedLeaders() {
        try (Jedis redis = Shared.redis().connect()) {
            return redis.keys(site.name() + ":*:leaders:*").stream()
                    .map(key -> redis.hgetAll(key).toString())
                    .collect(Collectors.joining());
        }
    }

    @Test
    void theTopPagesOfAWikiEqualAnIndependentCount(@TempDir Path directory) throws IOException {
        List<Edit> edits = SampleFiles.edits();
        Path file = SampleFiles.writeJsonLines(directory.resolve("edits.jsonl.gz"), edits);
        Path config = Files.writeString(directory.resolve("tally.yaml"), """
                topics:
                  %s:
                    counters:
                      - {kind: page, entity: page, event: {const: edit}, split: {isRobot: [true, false]}}
                      - {kind: page, entity: page, event: {const: bytes}, count: delta}
                      - {kind: user, entity: user, event: {const: edit}}
                """.formatted(site.topic()));
        site.set("--config", config.toString());
        site.call("publish", file.toString(), "--partitions", "2").assertSuccess();
        site.catchUp();

        List<String> pages = leaders(edits, edit -> true, edit -> 1);
        assertThat(pages).hasSizeBetween(20_000, 30_000);
        assertThat(top("--kind page --event edit --limit 30000")).isEqualTo(pages);
        assertThat(top("--event bytes --from 2015-09-12 --to 2015-09-12 --limit 30000"))
                .isEqualTo(leaders(edits, edit -> true, Edit::delta));
        Served server = Served.start(site, "serve");
        String september = "kind=page&event=edit&from=2015-09-01&to=2015-09-30&limit=100";
        assertThat(top(server, september)).isEqualTo(pages.subList(0, 100));
        assertThat(top(server, september + "&where=" + URLEncoder.encode("isRobot=true", UTF_8)))
                .isEqualTo(leaders(edits, Edit::isRobot, edit -> 1).subList(0, 100));
    }

    private static List<String> leaders(List<Edit> edits, Predicate<Edit> counted, ToLongFunction<Edit> count) {
        return edits.stream()
                .filter(counted)
                .collect(Collectors.groupingBy(Edit::page, Collectors.summingLong(count)))
                .entrySet()
                .stream()
                .filter(page -> page.getValue() != 0)
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .map(page -> page.getKey() + " " + page.getValue())
                .toList();
    }
}
