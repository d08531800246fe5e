package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class BreakdownIT {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String LISTINGS = "{entity: sku}";
    private static final String PLAIN = "{kind: agency, entity: agency, split: {device: [mobile]}}";
    private static final String BROKEN_DOWN =
            "{kind: agency, entity: agency, split: {device: [mobile]}, breakdown: {listing: sku, term: {expr: 'record.?term'}}}";

    private record Sent(
            String agency, String listing, String event, String day, String device, long count, boolean brokenDown) {
        String value() {
            return brokenDown ? listing : "other";
        }
    }

    @AutoClose
    private final Site site = new Site().inZone("UTC").set("--shards", "2");

    @TempDir
    private Path directory;

    private final Random random = new Random(1);
    private final String today = LocalDate.now(ZoneOffset.UTC).toString();
    private final List<Sent> sent = new ArrayList<>();

    private void configure(String agencies) throws IOException {
        Path file = Files.writeString(
                directory.resolve("tally.yaml"),
                "topics: {" + site.topic() + ": {count: count, counters: [" + LISTINGS + ", " + agencies + "]}}");
        site.set("--config", file.toString());
    }

    private void send(List<Map<String, Object>> records) {
        site.sendRecords(records.stream()
                .map(record -> new ProducerRecord<byte[], byte[]>(
                        site.topic(), JSON.valueToTree(record).toString().getBytes(UTF_8)))
                .toList());
        site.catchUp();
    }

    private void count(int events, boolean brokenDown, String... days) throws IOException {
        configure(brokenDown ? BROKEN_DOWN : PLAIN);
        List<Map<String, Object>> records = new ArrayList<>();
        for (int i = 0; i < events; i++) {
            // Listing 17 shares its id with an agency.
            Sent event = new Sent(
                    "1" + (7 + random.nextInt(2)),
                    "" + random.nextInt(1 + random.nextInt(1_500)),
                    random.nextInt(3) == 0 ? "call" : "view",
                    days[random.nextInt(days.length)],
                    random.nextBoolean() ? "mobile" : "other",
                    1 + random.nextInt(3),
                    brokenDown);
            sent.add(event);
            records.add(Map.of(
                    "agency",
                    event.agency,
                    "sku",
                    event.listing,
                    "event",
                    event.event,
                    "time",
                    event.day,
                    "device",
                    event.device,
                    "count",
                    event.count));
        }
        send(records);
    }

    private Result call(String command) {
        return site.call((command + " --format jsonl").split(" ", -1));
    }

    private static List<String> ranked(Iterable<JsonNode> rows, String field) {
        return StreamSupport.stream(rows.spliterator(), false)
                .map(row -> row.get(field).asText() + " " + row.get("count"))
                .toList();
    }

    private List<String> expected(Function<Sent, String> value, Predicate<Sent> wanted) {
        return sent.stream()
                .filter(event -> event.agency.equals("17"))
                .filter(wanted)
                .collect(Collectors.groupingBy(value, Collectors.summingLong(Sent::count)))
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .map(sum -> sum.getKey() + " " + sum.getValue())
                .toList();
    }

    private void assertEveryValue() {
        assertThat(call("export --by listing").assertSuccess().rows().stream()
                        .collect(Collectors.toMap(
                                row -> Stream.of("entity", "listing", "event", "period")
                                        .map(name -> row.get(name).asText())
                                        .toList(),
                                row -> row.get("count").asLong())))
                .isEqualTo(sent.stream()
                        .collect(Collectors.groupingBy(
                                event -> List.of(event.agency, event.value(), event.event, event.day),
                                Collectors.summingLong(Sent::count))));
        assertThat(ranked(
                        call("top --entity 17 --by listing --last all --limit 5000")
                                .assertSuccess()
                                .rows(),
                        "listing"))
                .isEqualTo(expected(Sent::value, any -> true));
        site.call("verify").assertSuccess();
    }

    @Test
    void valuesAreRankedAndPickedExactlyAndSurviveARestore() throws IOException {
        site.createTopic(2);
        count(100, false, "2024-02-27");
        call("top --entity 17 --by listing").assertFailure(2, "--by names listing");
        count(8_000, true, "2024-02-29", "2024-03-01", "2024-03-02", today);

        assertEveryValue();
        Result page =
                call("top --entity 17 --by listing --event view --where device=mobile --from 2024-03-02 --offset 20 --limit 15")
                        .assertSuccess();
        assertThat(ranked(page.rows(), "listing"))
                .isEqualTo(expected(
                                Sent::value,
                                event -> event.event.equals("view")
                                        && event.device.equals("mobile")
                                        && event.day.compareTo("2024-03-02") >= 0)
                        .subList(20, 35));
        assertThat(page.rows().get(0).get("rank").asInt()).isEqualTo(21);
        assertThat(page.err()).contains("--offset 35").doesNotContain("without the");
        assertThat(ranked(call("top --entity 17 --by device --last all").rows(), "device"))
                .isEqualTo(expected(Sent::device, any -> true));
        Result one = call("query 17 --where listing=3 --event view --last all").assertSuccess();
        assertThat(ranked(one.rows(), "period"))
                .containsExactlyInAnyOrderElementsOf(
                        expected(Sent::day, event -> event.value().equals("3") && event.event.equals("view")));
        assertThat(one.err()).containsPattern("incomplete: counts of 2024-02-27.* without .* listing");
        assertThat(call("top --where listing=3 --last all").rows())
                .map(row -> row.get("entity").asText() + " " + row.get("count"))
                .contains(expected(Sent::agency, event -> event.value().equals("3"))
                        .get(0));

        call("query --all --by listing").assertFailure(2, "kept for each entity");
        call("query 17 --by listing --where term=x").assertFailure(2, "cannot combine listing and term");
        call("top --entity 17 --by listng").assertFailure(2, "did you mean listing?");
        call("top --by listing").assertFailure(2, "give entity too");
        call("top --entity 17").assertFailure(2, "--by must name");

        String backups = directory.resolve("backups").toString();
        site.call("backup", backups).assertSuccess();
        site.set("--name", site.name() + "-copy");
        site.call("restore", backups).assertSuccess();
        assertEveryValue();
    }

    @Test
    void aValueThatCannotBeKeptCountsAsOther() throws IOException {
        site.createTopic(1);
        configure(BROKEN_DOWN);
        send(Stream.<Object>of("a=b, ü", " a=b, ü ", "a=b, ü", "x".repeat(1_025), "a\tb", " ", List.of(1), 7, true)
                .map(term -> Map.of("agency", 17, "sku", 1, "event", "view", "time", today, "count", 1, "term", term))
                .toList());

        assertThat(ranked(call("top --entity 17 --by term").rows(), "term"))
                .containsExactly("other 4", "a=b, ü 3", "7 1", "true 1");
        assertThat(site.deadLetters()).isEmpty();
    }

    @Test
    void verifySeesACountUnderTheWrongValue() throws IOException {
        site.createTopic(1).set("--shards", "1");
        count(50, true, today);
        Sent event = sent.get(0);
        try (Jedis redis = Shared.redis().connect()) {
            String field = "agency\t" + event.event + "\tdevice=" + event.device + "\n" + event.agency
                    + "\u00fflisting\u00ff" + event.listing;
            redis.hincrBy(
                    redis.keys(site.name() + ":*:by-live:*").iterator().next().getBytes(UTF_8),
                    field.getBytes(StandardCharsets.ISO_8859_1),
                    1);
        }

        assertThat(call("verify").assertFailure(1, "1 counter differs").rows())
                .map(row -> row.get("split").asText())
                .containsExactly("device=" + event.device + " listing=" + event.listing);
    }

    @Test
    void breakdownsExpireOnlyOnceAnOperatorAgreesAndLeaveTheCounts() throws IOException {
        site.createTopic(1);
        count(400, true, "2024-03-01", today);
        site.set("--breakdown-retention", "2").catchUp();
        assertEveryValue();

        assertThat(site.call("expire").assertFailure(2, "--yes").out()).contains("the breakdowns of 2024-03");
        site.call("expire", "--yes").assertSuccess();
        count(50, true, "2024-03-02", today);

        sent.replaceAll(event -> new Sent(
                event.agency,
                event.listing,
                event.event,
                event.day,
                event.device,
                event.count,
                event.day.equals(today)));
        assertEveryValue();
        assertThat(call("top --entity 17 --by listing --last all").err()).containsIgnoringCase("retention");
    }

    @Test
    void aRecountGivesEarlierDaysTheirValues() throws IOException {
        site.createTopic(1);
        count(200, false, "2024-03-01");
        count(200, true, "2024-03-02", today);

        site.call("recount").assertSuccess();

        sent.replaceAll(event ->
                new Sent(event.agency, event.listing, event.event, event.day, event.device, event.count, true));
        assertEveryValue();

        site.call("recount", "--since", "2024-03-02").assertSuccess();
        assertEveryValue();
    }
}
