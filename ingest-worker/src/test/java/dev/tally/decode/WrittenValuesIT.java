package dev.tally.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ids, times, counts and unions as other tools write them, through a worker into Redis. */
class WrittenValuesIT {
    private static final String DAY = "2024-03-01";

    @AutoClose
    private final Site site = new Site().createTopic(1).createReplayTopic().set("--shards", "4");

    @TempDir
    private Path directory;

    private String file(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text).toString();
    }

    private String config(String rules) throws IOException {
        return file(rules.hashCode() + ".yaml", "topics: {" + site.topic() + ": " + rules + "}");
    }

    /** Each is a view of entity 7 on the day, unless its own members say otherwise. */
    private void send(String... members) {
        site.sendRecords(Stream.of(members)
                .map(own -> "{'entity': 7, 'event': 'view', 'time': '" + DAY + "', " + own + "}")
                .map(json -> record(null, json.replace('\'', '"').getBytes(UTF_8)))
                .toList());
    }

    private ProducerRecord<byte[], byte[]> record(byte[] key, byte[] value) {
        return new ProducerRecord<>(site.topic(), 0, key, value);
    }

    private void expect(String entity, String event, long count) {
        site.expected().add("entity", entity, event, DAY, count);
    }

    private List<String> reasons() {
        return site.deadLetters().stream()
                .map(letter ->
                        new String(letter.headers().lastHeader("tally.reason").value(), UTF_8))
                .toList();
    }

    @Test
    void aRepeatNeedsARealIdAndTheSameEntitiesAndEvents() {
        send(
                "'id': 'NULL'",
                "'id': 'NULL'",
                "'id': '\\\\N'",
                "'id': '\\\\N'",
                "'id': 'undefined'",
                "'id': 'undefined'");
        send("'id': 'r'", "'id': 'r', 'event': 'phone'", "'id': 'r', 'entity': [8, 9]");
        site.catchUp();
        send("'id': 'r', 'time': '2024-03-02'", "'id': 'r', 'entity': [9, 8]");
        site.catchUp();

        expect("7", "view", 7);
        expect("7", "phone", 1);
        expect("8", "view", 1);
        expect("9", "view", 1);
        site.assertExact();
        site.call("verify").assertSuccess();
    }

    @Test
    void aRepeatIsKnownAcrossAChangeOfMappingThatAddsACounter() throws IOException {
        send("'id': 'r'");
        site.catchUp();
        send("'id': 'r'", "'id': 'r', 'event': 'phone'");
        site.set("--config", config("{counters: [{kind: entity}, {kind: copy}]}"))
                .catchUp();

        expect("7", "view", 1);
        expect("7", "phone", 1);
        site.expected().add("copy", "7", "phone", DAY, 1);
        site.assertExact();
        site.call("verify").assertSuccess();
    }

    @Test
    void aSpreadsheetsIdsTimesAndCountsAreReadAndLostDigitsRefused() throws IOException {
        String lost = file("lost.csv", "entity,event,time\n1.23457E+11,view," + DAY + "\n");
        assertThat(site.call("publish", lost)
                        .assertFailure(1, "nothing was sent")
                        .err())
                .contains("lost its last digits");
        site.call("publish", file("saved.csv", """
                        entity,event,time,count
                        123.0,view,202403012330,1
                        1.23E+02,view,1 Mar 2024,"1,200"
                        123,view,"Fri, 01 Mar 2024 09:00:00 GMT",1 000 000
                        """)).assertSuccess();
        send("'entity': '2.0'");
        site.catchUp();

        expect("123", "view", 1_001_201);
        expect("2.0", "view", 1);
        site.assertExact();
    }

    @Test
    void packedDigitsCountOnTheirDayAndWhatIsPastALimitIsRejected() {
        send("'time': 202403012330", "'count': 9223372036854775000", "'time': '1899-12-31'", "'time': '01/03/2024'");
        site.catchUp();

        expect("7", "view", 1);
        site.assertExact();
        assertThat(reasons()).containsExactly("over-limit", "bad-time", "bad-time");
    }

    @Test
    void filtersAndSplitsReadUnionsAndRejectOtherObjects() throws IOException {
        site.set("--config", config("{where: {robot: {not: true}}, split: {device: [tv]}}"));
        send("'robot': null, 'device': {'string': 'tv'}", "'robot': {'boolean': true}");
        send("'robot': {'is': true}", "'device': {'name': 'tv'}");
        site.catchUp();

        assertThat(site.call("export", "--by", "device", "--format", "jsonl")
                        .assertSuccess()
                        .rows())
                .extracting(row -> row.get("device").asText() + " " + row.get("count"))
                .containsExactly("tv 1");
        assertThat(reasons()).containsExactly("bad-value", "bad-value");
    }

    @Test
    void junkThatLooksLikeAGuidStallsNeitherWorkerNorArchiver() throws IOException {
        try (FakeRegistry registry = new FakeRegistry()) {
            registry.lacksGuids = true;
            site.set("--config", config(FakeRegistry.RULES)).set("--registry", "http://" + registry.address());
            byte[] junk = new byte[20];
            Arrays.fill(junk, (byte) 1);
            byte[] key = junk.clone();
            key[1] = 2;
            site.sendRecords(List.of(
                    record(key, FakeRegistry.value(0)), record(null, junk), record(null, FakeRegistry.value(0))));
            site.expected().add("entity", "101", "view", "2023-11-14", 2);
            String archive = Files.createDirectory(directory.resolve("archive")).toString();

            site.catchUp();
            site.call("archive", archive, "--until-caught-up").assertSuccess();

            site.assertExact();
            assertThat(reasons()).containsExactly("unknown-schema");
            site.set("--registry").set("--name", site.name() + "-rebuilt");
            site.call("rebuild", archive).assertSuccess();
            site.assertExact();
        }
    }
}
