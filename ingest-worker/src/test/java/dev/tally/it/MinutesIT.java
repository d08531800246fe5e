package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.http.Client;
import dev.tally.it.operations.Served;
import dev.tally.schemas.Event;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class MinutesIT {
    private static final ZoneId ZONE = ZoneId.of("Asia/Kolkata");

    @AutoClose
    final Site site = new Site().set("--shards", "4").inZone(ZONE.getId()).createTopic(2);

    @AutoClose
    final Jedis raw = Shared.redis().connect();

    private final Instant now = Instant.now();
    private final Random random = new Random(1);
    private final List<Event> sent = new ArrayList<>();

    /** Events between so many minutes ago, some of them negative. */
    private void send(int count, int fromMinutesAgo, int toMinutesAgo) {
        List<Event> events = Stream.generate(() -> Event.of(random.nextInt(20), random.nextBoolean() ? "view" : "save")
                        .withCount(random.nextInt(10) == 0 ? -2 : 1 + random.nextInt(3))
                        .withTime(now.minusSeconds(random.nextInt(60 * toMinutesAgo, 60 * fromMinutesAgo))))
                .limit(count)
                .toList();
        site.send(events);
        sent.addAll(events);
    }

    private Map<String, Long> expected(Duration back, Function<Instant, Object> period) {
        Map<String, Long> counts = new TreeMap<>();
        sent.stream()
                .filter(event -> event.time().isAfter(now.minus(back)))
                .forEach(event -> counts.merge(
                        event.entities().get(0) + " " + event.event() + " " + period.apply(event.time()),
                        event.count(),
                        Long::sum));
        counts.values().removeIf(count -> count == 0);
        return counts;
    }

    private static Map<String, Long> found(Result result, Function<String, Object> period) {
        Map<String, Long> counts = new TreeMap<>();
        result.assertSuccess()
                .rows()
                .forEach(row -> counts.put(
                        row.get("entity").asText() + " " + row.get("event").asText() + " "
                                + period.apply(row.get("period").asText()),
                        row.get("count").asLong()));
        return counts;
    }

    private Result export(String... flags) {
        return site.call(Stream.concat(Stream.of("export", "--format", "jsonl"), Stream.of(flags))
                .toArray(String[]::new));
    }

    private void assertMinutes(String last, Duration back) {
        Result result = export("--last", last, "--step", "minute");
        assertThat(found(result, label -> OffsetDateTime.parse(label).toInstant()))
                .isNotEmpty()
                .isEqualTo(expected(back, time -> time.truncatedTo(ChronoUnit.MINUTES)));
        assertThat(result.err()).doesNotContain("minutes only from");
    }

    private Set<String> keys(String kind) {
        return raw.keys(site.name() + ":*:" + kind + ":*");
    }

    @Test
    void answersByMinuteHourAndZoneFromLiveAndPackedMinutes() {
        send(300, 100 * 60, 60 * 60);
        send(1_500, 47 * 60, 60);
        site.call("run", "--recent", "48h", "--until-caught-up").assertSuccess();
        Client http = Served.start(site, "run").http();
        send(200, 10, 0);
        site.awaitExact();
        site.set("--http", "off");

        assertMinutes("48h", Duration.ofDays(2));
        assertMinutes("30min", Duration.ofMinutes(30));
        assertThat(found(
                        export("--last", "48h"),
                        label -> OffsetDateTime.parse(label).toInstant()))
                .isEqualTo(expected(
                        Duration.ofDays(2),
                        time -> time.atZone(ZONE).truncatedTo(ChronoUnit.HOURS).toInstant()));
        assertThat(export("--last", "72h").assertSuccess().err()).contains("incomplete", "minutes only from");

        ZoneId other = ZoneId.of("America/New_York");
        LocalDate day = LocalDate.ofInstant(now.minus(Duration.ofHours(12)), other);
        Map<String, Long> ofDay = expected(Duration.ofDays(2), time -> LocalDate.ofInstant(time, other));
        ofDay.keySet().removeIf(counter -> !counter.endsWith(day.toString()));
        assertThat(found(
                        export("--from", day.toString(), "--to", day.toString(), "--in-zone", other.getId()),
                        label -> label))
                .isEqualTo(ofDay);
        export("--last", "7d", "--in-zone", other.getId()).assertFailure(2, "--in-zone", "minutes reach back only to");

        Map<String, Long> byEntity = new TreeMap<>();
        expected(Duration.ofMinutes(30), time -> "")
                .forEach((counter, count) -> byEntity.merge(counter.split(" ", -1)[0], count, Long::sum));
        byEntity.values().removeIf(count -> count == 0);
        Map<String, Long> ranked = new TreeMap<>();
        site.call("top", "--last", "30min", "--limit", "100", "--format", "jsonl")
                .assertSuccess()
                .rows()
                .forEach(row ->
                        ranked.put(row.get("entity").asText(), row.get("count").asLong()));
        assertThat(ranked).isEqualTo(byEntity);
        assertThat(http.get("/v1/top?last=30min&limit=100").json().get("entities"))
                .hasSameSizeAs(byEntity.keySet());

        JsonNode answer = http.get("/v1/counts?all=true&last=30min").json();
        assertThat(answer.get("periods")).hasSize(30);
        assertThat(answer.get("complete").asBoolean()).isTrue();
        assertThat(totals(answer))
                .isEqualTo(byEntity.values().stream().mapToLong(Long::longValue).sum());
        assertThat(http.get("/v1/counts?all=true&last=72h").at("/incomplete/0/reason"))
                .isEqualTo("'no-minutes'");
        long all = sent.stream().mapToLong(Event::count).sum();
        assertThat(totals(http.get("/v1/counts?all=true&last=all").json())).isEqualTo(all);
        assertThat(totals(http.get("/v1/counts?all=true&last=all&step=total").json()))
                .isEqualTo(all);
        assertThat(http.get("/v1/counts?all=true&step=total").at("/defaultRange"))
                .contains("30 days");
        assertThat(site.call("query", "1", "--step", "total").err()).contains("all history");
        site.call("query", "1", "--last", "7d", "--compare", "year").assertFailure(2, "--compare-to year");
    }

    @Test
    void anHourlyStoreComparesWithLastYearInAnotherZone() {
        site.inZone("UTC").set("--resolution", "hour");
        send(3_000, 800 * 24 * 60, 0);
        site.catchUp();
        ZoneId zone = ZoneId.of("America/New_York");
        LocalDate to = LocalDate.ofInstant(now, zone).withDayOfMonth(15).minusMonths(1);
        // The two ranges lie apart, and then overlap.
        for (LocalDate from : List.of(to.minusMonths(2), to.minusMonths(13))) {
            Map<String, Long> expected = new TreeMap<>();
            for (int years = 0; years < 2; years++) {
                LocalDate first = from.minusYears(years);
                LocalDate last = to.minusYears(years);
                sent.stream().filter(event -> event.entities().contains("1")).forEach(event -> {
                    LocalDate day = LocalDate.ofInstant(event.time(), zone);
                    if (!day.isBefore(first) && !day.isAfter(last)) {
                        expected.merge("1 " + event.event() + " " + first + "/" + last, event.count(), Long::sum);
                    }
                });
            }
            expected.values().removeIf(count -> count == 0);
            Result result = site.call(
                    "query",
                    "1",
                    "--from",
                    from.toString(),
                    "--to",
                    to.toString(),
                    "--compare-to",
                    "year",
                    "--in-zone",
                    zone.getId(),
                    "--format",
                    "jsonl");
            assertThat(found(result, label -> label)).isNotEmpty().isEqualTo(expected);
        }
        assertThat(found(export("--last", "all", "--in-zone", zone.getId()), label -> label))
                .isEqualTo(expected(Duration.ofDays(801), time -> LocalDate.ofInstant(time, zone)));
        export("--in-zone", ZONE.getId()).assertFailure(2, "fall inside the hours of UTC");
    }

    private static long totals(JsonNode answer) {
        return answer.at("/sum/counters").findValues("total").stream()
                .mapToLong(JsonNode::asLong)
                .sum();
    }

    @Test
    void isSwitchedOnAndOffForAnExistingStore() {
        send(300, 600, 300);
        site.catchUp();
        export("--last", "30min").assertFailure(2, "--recent");

        send(300, 200, 100);
        site.call("run", "--recent", "48h", "--until-caught-up").assertSuccess();
        send(300, 200, 0);
        site.catchUp();
        assertMinutes("4h", Duration.ofHours(4));
        assertThat(export("--last", "24h").assertSuccess().err()).contains("minutes only from");
        site.assertExact();

        int hours = keys("minutes").size();
        assertThat(site.call("run", "--recent", "1h", "--until-caught-up")
                        .assertSuccess()
                        .err())
                .contains("replaces the store's");
        assertThat(keys("minutes")).isNotEmpty().hasSizeLessThan(hours);
        assertThat(export("--last", "4h").assertSuccess().err()).contains("minutes only from");

        site.call("run", "--recent", "off", "--until-caught-up").assertSuccess();
        site.catchUp();
        assertThat(keys("minutes")).isEmpty();
        export("--step", "minute").assertFailure(2, "--recent");
        site.assertExact();
    }

    @Test
    void comeThroughARecount() {
        send(1_500, 47 * 60, 0);
        site.call("run", "--recent", "48h", "--until-caught-up").assertSuccess();
        site.set("--shards").call("recount").assertSuccess();
        assertMinutes("48h", Duration.ofDays(2));
        site.call("recount", "--since", LocalDate.ofInstant(now, ZONE).toString(), "--shards", "3")
                .assertSuccess();
        assertMinutes("48h", Duration.ofDays(2));

        site.assertExact();
        site.call("verify").assertSuccess();
    }

    @Test
    void survivesBackupRestoreAndLossAndIsVerified(@TempDir Path directory) {
        send(1_000, 20 * 60, 0);
        site.call("run", "--recent", "48h", "--until-caught-up").assertSuccess();
        site.call("backup", directory.toString()).assertSuccess();
        raw.del(raw.keys(site.name() + ":*").toArray(String[]::new));
        site.call("restore", directory.toString()).assertSuccess();
        assertMinutes("24h", Duration.ofDays(1));

        raw.del(keys("minutes").iterator().next());
        send(200, 20 * 60, 0);
        site.catchUp();
        assertMinutes("24h", Duration.ofDays(1));
        site.assertExact();
        site.call("verify").assertSuccess();

        String hour = keys("minutes").iterator().next();
        raw.hdel(
                hour,
                raw.hkeys(hour).stream()
                        .filter(field -> field.matches("\\d+"))
                        .findFirst()
                        .orElseThrow());
        site.assertExact();
        Result wrong = site.call("verify", "--format", "jsonl").assertFailure(1, "differ");
        assertThat(wrong.rows().get(0).get("period").asText()).matches(".*T\\d\\d:\\d\\d\\+05:30");
    }
}
