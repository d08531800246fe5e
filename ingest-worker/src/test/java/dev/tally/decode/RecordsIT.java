package dev.tally.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.it.Result;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.it.TallyProcess;
import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records as sites really send them, through a worker into Redis. */
class RecordsIT {
    private static final String DAY = "2024-03-01";
    private static final Event VIEW = Event.of("1", "view").withTime(Instant.parse(DAY + "T12:00:00Z"));

    @AutoClose
    private final Site site = new Site().createTopic(2);

    @TempDir
    private Path directory;

    private void send(byte[]... values) {
        site.sendRecords(Stream.of(values)
                .map(value -> new ProducerRecord<byte[], byte[]>(site.topic(), 0, null, value))
                .toList());
    }

    /** Single quotes stand for double ones. */
    private static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }

    private String config(String rules) throws IOException {
        return Files.writeString(
                        Files.createTempFile(directory, "tally", ".yaml"),
                        "topics: {" + site.topic() + ": " + rules + "}")
                .toString();
    }

    private List<String> reasons() {
        return site.deadLetters().stream()
                .map(letter ->
                        new String(letter.headers().lastHeader("tally.reason").value(), UTF_8))
                .toList();
    }

    @Test
    void badRecordsBetweenTwoGoodOnesAreRejectedInASmallHeapAndATombstoneIsPassedOver() {
        byte[] good = EventAvro.encode(VIEW);
        byte[][] bad = {
            {},
            {7, 7, 7},
            Arrays.copyOf(good, good.length - 3),
            HexFormat.of().parseHex(HexFormat.of().formatHex(good, 0, 11) + "feffffff0f61"),
            json("{'x': " + "[".repeat(500_000))
        };
        send(good);
        send(bad);
        send(null, good);
        site.expect(List.of(VIEW, VIEW));

        site.spawn(List.of("-Xmx128m"), "run", "--until-caught-up").await().assertSuccess();
        site.catchUp();

        site.assertExact();
        assertThat(site.deadLetters().stream().map(ConsumerRecord::value)).containsExactly(bad);
        assertThat(reasons()).containsExactly("malformed", "unknown-format", "malformed", "malformed", "over-limit");
    }

    @Test
    void oddIdsKeepTheirOwnCountsAndComeBackUnchanged() {
        List<String> ids = List.of(
                "a",
                "a ",
                " a",
                "A",
                "a:b",
                "a|b",
                "a\tb",
                "a\nb",
                "a\0b",
                "{a}",
                "}{",
                "é",
                "e\u0301",
                "😀",
                "123",
                "0123",
                "-0",
                "=1+1",
                "\"",
                "x".repeat(2_048));
        site.send(IntStream.range(0, ids.size())
                .mapToObj(
                        i -> Event.of(ids.get(i), "view").withTime(VIEW.time()).withCount(i + 1))
                .toList());
        send(json("{'entity': 123, 'event': 'view', 'time': '" + DAY + "'}"));
        site.expected().add("entity", "123", "view", DAY, 1);

        site.catchUp();
        site.assertExact();
    }

    @Test
    void schemaVersionsFromARegistryThatFailsAtFirstAreAllCounted() throws IOException {
        try (FakeRegistry registry = new FakeRegistry()) {
            site.set("--config", config(FakeRegistry.RULES))
                    .set("--registry", "http://me:hunter2@" + registry.address());
            for (int i : new int[] {0, 2, 1, 3}) {
                var record = new ProducerRecord<byte[], byte[]>(site.topic(), 0, null, FakeRegistry.value(i));
                if (FakeRegistry.header(i) != null) {
                    record.headers().add("__value_schema_id", FakeRegistry.header(i));
                }
                site.sendRecords(List.of(record));
                site.expected().add("entity", String.valueOf(101 + i), i % 2 == 0 ? "view" : "call", "2023-11-14", 1);
            }
            registry.failWith(503);
            Tally worker = site.start("run", "--until-caught-up");
            worker.awaitLog("answers 503");
            registry.failWith(401);
            int asked = registry.requests().size();
            site.await(() -> assertThat(registry.requests()).hasSizeGreaterThan(asked));
            registry.failWith(0);

            assertThat(worker.await().assertSuccess().err()).doesNotContain("hunter2");
            site.assertExact();
            assertThat(site.deadLetters()).isEmpty();
        }
    }

    @Test
    void aRecordWhoseSchemaCameLateCountsOnceThroughAReplayAndARecount() throws IOException {
        try (FakeRegistry registry = new FakeRegistry();
                var redis = Shared.redis().connect()) {
            site.set("--config", config(FakeRegistry.RULES)).set("--registry", "http://" + registry.address());
            String late = registry.entries.remove("/schemas/ids/3");
            send(FakeRegistry.value(0), FakeRegistry.value(2));
            site.catchUp();
            assertThat(reasons()).containsExactly("unknown-schema");

            registry.entries.put("/schemas/ids/3", late);
            send(FakeRegistry.value(2));
            assertThat(replay()).isEqualTo("replayed 1, left 0");
            site.catchUp();
            site.expected().add("entity", "101", "view", "2023-11-14", 1).add("entity", "103", "view", "2023-11-14", 2);
            site.assertExact();

            // Loses the shards that hold counts.
            for (String key : redis.keys(site.name() + ":*2023*")) {
                redis.keys(key.substring(0, key.indexOf('}') + 1) + "*").forEach(redis::del);
            }
            assertThat(site.call("export").exit()).isEqualTo(1);
            site.catchUp();
            site.assertExact();

            // With the verdict gone too, the original counts and its copy does not.
            redis.keys(site.name() + ":*").forEach(redis::del);
            site.catchUp();
            site.assertExact();
        }
    }

    @Test
    void aRecountWaitsForASchemaThatTheRegistryHasLost() throws IOException {
        try (FakeRegistry registry = new FakeRegistry();
                var redis = Shared.redis().connect()) {
            site.set("--config", config(FakeRegistry.RULES)).set("--registry", "http://" + registry.address());
            send(FakeRegistry.value(2));
            site.expected().add("entity", "103", "view", "2023-11-14", 1);
            site.catchUp();

            String lost = registry.entries.remove("/schemas/ids/3");
            redis.keys(site.name() + ":*2023*").forEach(redis::del);
            try (var worker = site.start("run")) {
                worker.awaitLog("The registry no longer has the schema 3");
            }
            registry.entries.put("/schemas/ids/3", lost);
            site.catchUp();
            site.assertExact();
        }
    }

    @Test
    void timesOfAnyUnitGetTheirDayOrTheirReasonAndAReplayJudgesThemAlike() {
        long sent = Instant.now().minus(Duration.ofDays(5)).toEpochMilli();
        // The last was days ahead when it was sent, and has since come to pass.
        site.sendRecords(Stream.of(
                        1709294400L,
                        1709294400000L,
                        1709294400000000L,
                        0L,
                        sent + Duration.ofDays(21).toMillis(),
                        sent + Duration.ofDays(3).toMillis())
                .map(time -> new ProducerRecord<byte[], byte[]>(
                        site.topic(), 0, sent, null, json("{'entity': 1, 'event': 'view', 'time': " + time + "}")))
                .toList());
        site.expected().add("entity", "1", "view", DAY, 3);

        site.catchUp();
        site.assertExact();
        assertThat(reasons()).containsExactly("bad-time", "bad-time", "bad-time");
        assertThat(replay()).isEqualTo("replayed 0, left 3");
    }

    @ParameterizedTest
    @CsvSource({"Europe/Berlin", "Australia/Lord_Howe"})
    void daysFollowTheStoresZoneThroughClockChangesWhateverTheJvms(String zone) {
        site.inZone(zone);
        site.send(Stream.of("2024-03-29", "2024-04-05", "2024-10-04", "2024-10-25")
                .flatMap(day -> IntStream.range(0, 4 * 24 * 4)
                        .mapToObj(quarter -> Instant.parse(day + "T00:00:00Z").plusSeconds(900L * quarter)))
                .flatMap(time -> Stream.of(VIEW.withTime(time), VIEW.withTime(time.minusMillis(1))))
                .toList());
        send(
                json("{'entity': 2, 'event': 'view', 'time': '2024-03-31 23:59'}"),
                json("{'entity': 2, 'event': 'view', 'time': '2024-10-27'}"));
        site.expected().add("entity", "2", "view", "2024-03-31", 1).add("entity", "2", "view", "2024-10-27", 1);

        site.spawn(List.of("-Duser.timezone=America/St_Johns"), "run", "--until-caught-up")
                .await()
                .assertSuccess();
        site.assertExact();
    }

    @Test
    void aRepeatedIdCountsOnceWithinTheWindowAlsoAcrossARestart() {
        site.set("--duplicate-window", "3");
        byte[] first = EventAvro.encode(VIEW.withId("a"));
        byte[] noId = EventAvro.encode(VIEW);
        send(first, first, noId);
        site.catchUp();
        send(first, noId, noId, noId, first);
        site.catchUp();

        site.expected().add("entity", "1", "view", DAY, 2 + 4);
        site.assertExact();
    }

    @Test
    void eachRecordCountsUnderOneMappingThroughARollingRestartWithACrash() throws IOException {
        String before = config("{kind: old}");
        String after = config("{kind: new}");
        List<Event> sent = new ArrayList<>();
        Runnable sendMore = () -> {
            List<Event> events = IntStream.range(sent.size(), sent.size() + 300)
                    .mapToObj(i -> Event.of(List.of("a" + i, "b" + i), "view").withTime(VIEW.time()))
                    .toList();
            site.send(events);
            sent.addAll(events);
        };
        String[] quick = {"-X", "session.timeout.ms=6000"};
        TallyProcess crashing = site.spawn("run", "--config", before, quick[0], quick[1]);
        sendMore.run();
        site.await(() -> assertThat(site.counts().total()).isEqualTo(600));
        Tally old = site.start("run", "--config", before);
        sendMore.run();
        site.start("run", "--config", after);
        sendMore.run();
        crashing.process().kill();
        sendMore.run();
        old.stop().assertSuccess();
        sendMore.run();
        site.await(() -> assertThat(site.counts().total()).isEqualTo(2L * sent.size()));
        sendMore.run();
        site.await(() -> assertThat(site.counts().total()).isEqualTo(2L * sent.size()));

        Map<String, String> kinds = site.counts().asMap().keySet().stream()
                .collect(Collectors.toMap(counter -> counter.entity(), counter -> counter.kind()));
        assertThat(kinds)
                .hasSize(2 * sent.size())
                .containsEntry("a0", "old")
                .containsEntry("a" + (sent.size() - 1), "new");
        // A record's two entities mostly lie in different shards, which must agree on its mapping.
        assertThat(sent)
                .allMatch(event -> kinds.get(event.entities().get(0))
                        .equals(kinds.get(event.entities().get(1))));
    }

    @Test
    void aFloodOfJunkNamesDoesNotLockOutARealOne() {
        site.send(IntStream.range(0, 20_000)
                .mapToObj(i -> Event.of(i % 50, "junk" + i).withTime(VIEW.time()))
                .toList());
        site.send(List.of(VIEW));

        site.catchUp();
        site.assertExact();
        assertThat(site.call("query", "1", "--event", "view", "--format", "jsonl")
                        .assertSuccess()
                        .rows())
                .singleElement()
                .extracting(row -> row.get("count").asLong())
                .isEqualTo(1L);
    }

    private String replay() {
        JsonNode row = site.call("dead-letters", "replay", "--format", "jsonl")
                .assertSuccess()
                .rows()
                .get(0);
        return "replayed " + row.get("replayed") + ", left " + row.get("left");
    }

    @Test
    void deadLettersAreReplayedOnceEachHoweverOftenTheyWereWrittenOrReplayed() throws IOException {
        site.send(List.of(VIEW));
        send(
                json("{'listing': 2, 'event': 'view', 'time': '" + DAY + "'}"),
                json("{'listing': 3, 'event': 'view', 'time': '" + DAY + "'}"),
                json("oops"));
        site.catchUp();
        // As after a crash between writing them and the flush.
        site.sendRecords(site.deadLetters().stream()
                .map(letter ->
                        new ProducerRecord<>(letter.topic(), null, letter.key(), letter.value(), letter.headers()))
                .toList());
        assertThat(site.call("dead-letters", "--format", "jsonl")
                        .assertSuccess()
                        .rows())
                .extracting(row -> row.get("reason").asText() + " " + row.get("count"))
                .containsExactly("missing-field 2", "unknown-format 1");
        assertThat(replay()).isEqualTo("replayed 0, left 3");

        // Replayed too early: the worker has no fix yet, and rejects the copies.
        String fixed = config("{entity: [entity, listing]}");
        site.call("dead-letters", "replay", "--config", fixed).assertSuccess();
        site.catchUp();
        site.assertExact();

        site.set("--config", fixed);
        List<Tally> rivals = Stream.generate(() -> site.start("dead-letters", "replay"))
                .limit(3)
                .toList();
        for (Tally rival : rivals) {
            Result result = rival.await();
            if (result.exit() != 0) {
                result.assertFailure(1, "another run");
            }
        }
        assertThat(replay()).isEqualTo("replayed 0, left 1");
        site.catchUp();

        site.expected().add("entity", "2", "view", DAY, 1).add("entity", "3", "view", DAY, 1);
        site.assertExact();
        assertThat(site.call("dead-letters", "list", "--format", "jsonl")
                        .assertSuccess()
                        .rows())
                .extracting(row -> row.get("offset") + " " + row.get("value").asText())
                .singleElement()
                .asString()
                .endsWith(" oops");
    }
}
