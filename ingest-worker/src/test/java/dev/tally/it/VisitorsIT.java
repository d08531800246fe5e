package dev.tally.it;

import static dev.tally.http.OpenApi.checkVisitors;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.http.Client;
import dev.tally.it.Visitors.Subject;
import dev.tally.it.operations.Served;
import dev.tally.schemas.Event;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every estimate must be the very one that Redis gives for the plain ids. */
class VisitorsIT {
    private static final ZoneId ZONE = ZoneId.of("Asia/Kolkata");

    @AutoClose
    final Site site = new Site().createTopic(2).inZone(ZONE.getId()).set("--shards", "5");

    final Visitors expected = new Visitors();

    @TempDir
    Path directory;

    @Test
    void entitiesAreAnsweredByMonthAndTheSiteByDay() {
        Visitors.configure(site, directory, "{uniques: [view], split: {device: [mobile]}}");
        sendFebruaryAndMarch();
        site.catchUp();
        site.assertExact();
        expected.assertHeldBy(List.of(Shared.redis()), site.name());

        Result months = query("1", "2", "unknown", "--from", "2024-02-20", "--to", "2024-03-02");
        assertThat(months.rows()).hasSize(4).allSatisfy(this::assertAsExpected);
        assertThat(months.err())
                .contains("widened to whole months, 2024-02-01/2024-03-31")
                .doesNotContain("incomplete");
        Result days = query("--all", "--from", "2024-02-28", "--to", "2024-03-01");
        assertThat(days.rows()).hasSize(3).allSatisfy(this::assertAsExpected);
        assertThat(days.err()).isEmpty();
        assertThat(site.call("query", "--visitors", "1", "--step", "year", "--format", "csv")
                        .out()
                        .lines())
                .map(line -> line.replace("\"", ""))
                .containsExactly(
                        "kind,entity,event,period,estimatedVisitors", "entity,1,view,2024," + estimate("2024", "1"));
        assertThat(site.call("query", "--visitors", "1").out())
                .contains("ESTIMATED_VISITORS")
                .contains("2024-02");
        query("1", "--step", "day").assertFailure(2, "--step must be month", "uniques-by");
        query("--all", "--step", "hour").assertFailure(2, "--step cannot be hour");
        query("--all", "--by", "device").assertFailure(2, "--by does not apply");
        query("--all", "--event", "call").assertFailure(2, "never switched on for call", "names view");

        assertThat(query("unknown").err()).contains("uniques in the mapping names view");

        Client http = Served.start(site, "serve").http();
        JsonNode list = checkVisitors(http.post(
                        "/v1/visitors",
                        "{'entities': [1, 2], 'from': '2024-03-05', 'to': '2024-03-06', 'compare': true}"))
                .json();
        assertThat(Stream.of("estimate", "enabled", "widened", "complete"))
                .allMatch(mark -> list.get(mark).asBoolean());
        assertThat(list.get("periods").toString()).isEqualTo("[\"2024-03\"]");
        assertThat(list.at("/entities/1/counters/0/total").asLong()).isEqualTo(estimate("2024-03", "2"));
        assertThat(list.at("/sum/counters/0/total").asLong()).isEqualTo(estimate("2024-03", "1", "2"));
        assertThat(list.at("/sum/counters/0/previous/total").asLong()).isEqualTo(estimate("2024-02", "1", "2"));

        JsonNode all = checkVisitors(http.get("/v1/visitors?all&from=2024-02-01&to=2024-03-31&step=month"))
                .json();
        assertThat(all.at("/sum/counters/0/series").valueStream().map(JsonNode::asLong))
                .containsExactly(estimate("2024-02", ""), estimate("2024-03", ""));
        assertThat(all.at("/sum/counters/0/total").asLong()).isEqualTo(estimate("2024", ""));
        assertThat(checkVisitors(http.get("/v1/visitors?entity=1&step=week")).at("/parameter"))
                .isEqualTo("'step'");
        Client.Got off = checkVisitors(http.get("/v1/visitors?entity=1&event=call"));
        assertThat(List.of(off.at("/enabled"), off.at("/incomplete/0/reason"), off.at("/entities")))
                .containsExactly("false", "'switched-off'", "[{'entity':'1','counters':[]}]");
    }

    private void sendFebruaryAndMarch() {
        Random random = new Random(1);
        List<Event> events = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            Event event = Event.of(List.of("1", "" + (2 + random.nextInt(20))), i % 10 == 0 ? "call" : "view")
                    .withTime(Instant.parse("2024-02-27T00:00:00Z").plusSeconds(random.nextInt(5 * 86_400)))
                    .withProp("device", i % 2 == 0 ? "mobile" : "tv")
                    .withCount(List.of(1, 1, 1, 3, 0, -1).get(random.nextInt(6)))
                    .withId("id" + i);
            events.add(i % 7 == 0 ? event : event.withVisitor("é😀\n" + random.nextInt(15_000)));
        }
        site.send(events);
        events.stream()
                .filter(event -> event.event().equals("view"))
                .forEach(event -> expected.add(event, ZONE, false));
        Event repeat = events.get(events.size() - 1).withCount(1).withVisitor("only in a repeat");
        site.sendRecords(List.of(site.record(null, repeat)));
    }

    @Test
    void eventsAreMergedOnRequestAndAListingHasDailyViewers() {
        Visitors.configure(site, directory, "{uniques: true, uniques-by: day}");
        Instant day = Instant.parse("2024-03-05T10:00:00Z");
        site.send(Stream.of(
                        "1 view ann",
                        "1 view ann",
                        "1 view bob",
                        "1 call bob",
                        "1 call eve",
                        "1 save joe",
                        "2 view kim")
                .map(line -> line.split(" ", -1))
                .map(words -> Event.of(words[0], words[1]).withVisitor(words[2]).withTime(day))
                .toList());
        site.send(List.of(Event.of("1", "view").withVisitor("ann").withTime(day.plusSeconds(86_400))));
        site.catchUp();

        assertThat(estimates(query("1", "--event", "view"))).containsExactly(2, 1);
        assertThat(estimates(query("1", "--merge-events"))).containsExactly(4, 1);
        assertThat(estimates(query("1", "--merge-events", "--event", "view", "--event", "call", "--step", "total")))
                .containsExactly(3);
        Result all = query("--all", "--merge-events", "--step", "total");
        assertThat(estimates(all)).containsExactly(5);
        assertThat(all.err()).isEmpty();
        site.call("query", "1", "--merge-events").assertFailure(2, "only to --visitors");

        Client http = Served.start(site, "serve").http();
        Client.Got both = checkVisitors(http.post(
                "/v1/visitors",
                "{'entities': [1, 2], 'from': '2024-03-05', 'to': '2024-03-06', 'merge-events': true}"));
        assertThat(List.of(
                        both.at("/sum/counters/0/event"),
                        both.at("/sum/counters/0/series"),
                        both.at("/entities/0/counters/0/total"),
                        both.at("/complete")))
                .containsExactly("'*'", "[5,1]", "4", "true");
        assertThat(http.get("/v1/counts?entity=1&merge-events").at("/parameter"))
                .isEqualTo("'merge-events'");
    }

    @Test
    void answersSayWhenVisitorsWereOffOrHaveExpired() {
        Instant now = Instant.now();
        Event today = Event.of("1", "view").withTime(now);
        site.send(List.of(today.withVisitor("before")));
        site.set("--visitor-retention", "2").catchUp();
        query("1").assertFailure(2, "uniques");

        Visitors.configure(site, directory, "{uniques: true, uniques-by: day}");
        site.send(List.of(
                today.withVisitor("a"),
                today.withVisitor("b"),
                today.withVisitor("a").withTime(now.minusSeconds(86_400)),
                today.withVisitor("c").withTime(now.minusSeconds(100 * 86_400))));
        site.catchUp();
        assertThat(estimates(query("1"))).containsExactly(1, 2);
        Result total = query("1", "--step", "total");
        assertThat(estimates(total)).containsExactly(2);
        assertThat(total.err())
                .contains("switched off until", "retention keeps nothing before")
                .doesNotContain("widened");
        String later = now.plusSeconds(3 * 86_400).toString().substring(0, 10);
        assertThat(query("1", "--from", later).err()).doesNotContain("incomplete");

        Visitors.configure(site, directory, "{}");
        site.send(List.of(today.withVisitor("after")));
        site.catchUp();
        assertThat(estimates(query("--all", "--step", "total"))).containsExactly(2);
        assertThat(query("1", "--from", later).err()).contains("switched off from");
        site.assertExact();
        site.call("verify").assertSuccess();
    }

    private Result query(String... arguments) {
        return site.call(Stream.concat(Stream.of("query", "--visitors", "--format", "jsonl"), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private static Stream<Integer> estimates(Result result) {
        return result.assertSuccess().rows().stream()
                .map(row -> row.get("estimatedVisitors").asInt());
    }

    private void assertAsExpected(JsonNode row) {
        assertThat(row.get("estimatedVisitors").asLong())
                .isEqualTo(
                        estimate(row.get("period").asText(), row.get("entity").asText("")));
    }

    private long estimate(String period, String... entities) {
        return expected.estimate((Subject subject) ->
                subject.period().startsWith(period) && Set.of(entities).contains(subject.entity()));
    }
}
