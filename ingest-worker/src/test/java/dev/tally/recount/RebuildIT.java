package dev.tally.recount;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.archive.Archives;
import dev.tally.decode.FakeRegistry;
import dev.tally.it.Counts;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.it.Topics;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class RebuildIT {
    @AutoClose
    private final Site site = new Site().set("--shards", "8");

    @TempDir
    private Path directory;

    private String place() {
        return directory.resolve("archive").toString();
    }

    private void archiveAndTrim() {
        site.call("archive", place(), "--until-caught-up", "--roll-size", "8KB").assertSuccess();
        Archives.trim(site, site.topic());
    }

    @Test
    void fillsANewStoreInAnotherZoneAndSeesARepeatAcrossTheHandOver() {
        site.createTopic(2).inZone("Asia/Kathmandu");
        Event once = site.traffic().next().withId("once");
        site.send(3_000);
        site.send(List.of(once));
        archiveAndTrim();
        site.send(500);
        site.call("archive", place(), "--until-caught-up").assertSuccess();
        site.sendRecords(List.of(site.record(null, once)));
        site.send(500);

        site.call("rebuild", place()).assertSuccess();
        site.assertExact();

        site.send(100);
        site.catchUp();
        site.call("rebuild", place()).assertSuccess();
        site.assertExact();
        assertThat(site.call("export").assertSuccess().err()).doesNotContain("incomplete");
    }

    @Test
    void closesTheGapAtWhichARunningWorkerStopped() {
        site.createTopic(2).send(300);
        site.catchUp();
        site.send(1_000);
        archiveAndTrim();
        site.send(300);
        Tally worker = site.start("run");
        worker.awaitLog("has a gap");

        site.call("rebuild", place()).assertSuccess();

        site.assertExact();
        site.send(100);
        site.awaitExact();
    }

    @Test
    void needsNoRegistry() throws IOException {
        site.createTopic(1);
        configure(FakeRegistry.RULES);
        for (int i = 0; i < FakeRegistry.RECORDS; i++) {
            var record = new ProducerRecord<byte[], byte[]>(site.topic(), FakeRegistry.value(i));
            if (FakeRegistry.header(i) != null) {
                record.headers().add("__value_schema_id", FakeRegistry.header(i));
            }
            site.sendRecords(List.of(record));
            site.expected().add("entity", String.valueOf(101 + i), i % 2 == 0 ? "view" : "call", "2023-11-14", 1);
        }
        site.sendRecords(List.of(new ProducerRecord<>(site.topic(), new byte[] {0, 0, 0, 9, 9, 0})));
        try (FakeRegistry registry = new FakeRegistry()) {
            site.set("--registry", "http://" + registry.address());
            archiveAndTrim();
        }
        site.set("--registry");

        site.call("rebuild", place()).assertSuccess();

        site.assertExact();
        assertThat(site.deadLetters())
                .map(letter ->
                        new String(letter.headers().lastHeader("tally.reason").value(), UTF_8))
                .containsExactly("unknown-schema");
        site.call("verify", place()).assertSuccess();
    }

    @Test
    void countsUpToAGapOrAReplacedTopicAndPassesItOnlyWhenTold() {
        site.createTopic(1);
        List<Event> archived = new ArrayList<>(site.sendTo(0, 100));
        archiveAndTrim();
        site.sendTo(0, 50);
        Archives.trim(site, site.topic());
        Counts beforeTheGap = new Counts();
        archived.forEach(event -> beforeTheGap.add(event, ZoneId.of("UTC")));
        archived.addAll(site.sendTo(0, 100));
        archiveAndTrim();
        replaceTopic();
        archived.addAll(site.sendTo(0, 100));
        archiveAndTrim();
        archived.addAll(site.sendTo(1, 100));
        site.expect(archived);

        site.call("rebuild", place()).assertFailure(1, "offsets 100 to 149", "--accept");
        site.counts().assertEqualTo(beforeTheGap);

        site.call("rebuild", place(), "--accept").assertSuccess();
        site.assertExact();
        assertThat(site.call("offsets").assertSuccess().err()).contains("100 to 149", "made again");
    }

    @Test
    void aReplayedCopyWaitsForItsOriginalInALaterTopic() throws IOException {
        site.createTopic(1).expect(site.sendTo(0, 20));
        site.catchUp();
        archiveAndTrim();
        replaceTopic();
        site.call("offsets", "--accept").assertSuccess();
        sendListing(1);
        site.catchUp();
        configure("{entity: [entity, listing]}");
        site.call("dead-letters", "replay").assertSuccess();
        try (Jedis redis = Shared.redis().connect()) {
            redis.keys(site.name() + ":*").forEach(redis::del);
        }

        site.call("rebuild", place(), "--accept").assertSuccess();

        site.assertExact();
    }

    @Test
    void anOriginalInAFormerTopicAndItsCopyCountOnceBetweenThem() throws IOException {
        site.createTopic(1);
        sendListing(1);
        site.catchUp();
        archiveAndTrim();
        replaceTopic();
        site.call("offsets", "--accept").assertSuccess();
        sendListing(2);
        site.catchUp();
        configure("{entity: [entity, listing]}");
        // The new topic's copy comes first, so the old one's is met only once the store has left that topic.
        site.sendRecords(site.deadLetters().stream()
                .sorted(Comparator.comparingLong(letter -> -letter.offset()))
                .map(letter -> new ProducerRecord<>(
                        site.name() + ".replay", null, letter.key(), letter.value(), letter.headers()))
                .toList());
        try (Jedis redis = Shared.redis().connect()) {
            redis.keys(site.name() + ":*").forEach(redis::del);
        }

        site.call("rebuild", place(), "--accept").assertSuccess();

        site.assertExact();
    }

    private void sendListing(int id) {
        try (var producer = Topics.producer(site.kafka(), Map.of())) {
            byte[] json = ("{\"listing\": " + id + ", \"event\": \"call\", \"time\": \"2024-03-01\"}").getBytes(UTF_8);
            Topics.send(producer, List.of(new ProducerRecord<>(site.topic(), json)));
        }
        site.expected().add("entity", String.valueOf(id), "call", "2024-03-01", 1);
    }

    private void configure(String rules) throws IOException {
        String yaml = "topics: {" + site.topic() + ": " + rules + "}";
        site.set(
                "--config",
                Files.writeString(directory.resolve("tally.yaml"), yaml).toString());
    }

    private void replaceTopic() {
        try (Admin admin = site.kafka().admin()) {
            Topics.get(admin.deleteTopics(List.of(site.topic())).all());
        }
        site.createTopic(2);
    }
}
