package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.local.LocalKafka;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** A topic's id changes though its records stay. No event here has an id, so no duplicate window hides a repeat. */
class TopicIdsIT {
    private static final String ZERO = Uuid.ZERO_UUID.toString();

    @AutoClose
    private final Site site = new Site().set("--shards", "4").createTopic(1);

    @AutoClose
    private final Admin admin = site.kafka().admin();

    @TempDir
    private Path directory;

    @Test
    void aBrokerThatBeginsToReportIdsNeedsNoOperator() {
        site.send(200);
        site.catchUp();
        storeZeroId();
        site.send(100);

        site.catchUp();
        site.assertExact();
        assertThat(site.call("offsets", "--accept").err())
                .contains("nothing to accept")
                .doesNotContain("On record");

        // A lost shard begins at the store's origin, which still names the zero id.
        loseKeys(metaKeys().get(0).replace("meta", "*"));
        site.catchUp();
        site.assertExact();

        // The zero id no longer stands for any topic.
        replaceTopic(List.of());
        site.sendTo(0, 400);
        site.call("run", "--until-caught-up").assertFailure(1, "--accept");
    }

    @Test
    void anotherTopicAfterTheZeroIdIsStillNoticed() {
        site.send(200);
        site.catchUp();
        storeZeroId();
        replaceTopic(List.of());
        site.expect(site.sendTo(0, 400));

        site.call("run", "--until-caught-up").assertFailure(1, "--accept");
        site.call("offsets", "--accept").assertFailure(1, "--resume-from");
        site.call("offsets", "--accept", "--resume-from", "start").assertSuccess();
        site.catchUp();
        site.assertExact();
    }

    @Test
    void archivesAndBackupsFromBeforeTheIdsStayOfUse() throws IOException {
        String archive = directory.resolve("archive").toString();
        String backups = directory.resolve("backups").toString();
        site.send(200);
        site.catchUp();
        site.call("archive", archive, "--until-caught-up").assertSuccess();
        try (Stream<Path> files = Files.walk(Path.of(archive))) {
            for (Path file : files.filter(each -> each.toString().endsWith(topicId() + ".avro"))
                    .toList()) {
                Files.move(file, Path.of(file.toString().replace(topicId(), ZERO)));
            }
        }
        storeZeroId();
        site.call("backup", backups).assertSuccess();
        trim(150);
        site.send(100);
        site.catchUp();
        site.call("archive", archive, "--until-caught-up").assertSuccess();
        site.call("backup", backups).assertSuccess();
        trim(300);

        loseKeys(metaKeys().get(0).replace("meta", "*"));
        site.call("rebuild", archive).assertSuccess();
        site.assertExact();
        site.call("verify", archive).assertSuccess();

        site.set("--name", site.name() + "-anew").call("rebuild", archive).assertSuccess();
        site.assertExact();
    }

    @Test
    void aMirrorWithEqualOffsetsGoesOnWithoutLossOrRepeat() {
        String archive = directory.toString();
        site.send(200);
        site.sendRecords(List.of(new ProducerRecord<>(site.topic(), "junk".getBytes(StandardCharsets.UTF_8))));
        site.catchUp();
        site.call("archive", archive, "--until-caught-up").assertSuccess();
        site.send(100);
        replaceTopic(records());

        site.call("run", "--until-caught-up").assertFailure(1, "--accept");
        site.call("offsets", "--accept").assertFailure(1, "nothing was accepted", "same-offsets");
        assertThat(site.call("offsets", "--accept", "--resume-from", "same-offsets")
                        .assertSuccess()
                        .err())
                .doesNotContain("On record");
        site.catchUp();
        site.assertExact();

        loseKeys(metaKeys().get(0).replace("meta", "*"));
        trim(150);
        site.call("rebuild", archive).assertSuccess();
        site.assertExact();
        assertThat(site.deadLetters().stream()
                        .map(letter -> List.of(new String(
                                letter.headers().lastHeader("tally.origin").value(), StandardCharsets.UTF_8)))
                        .distinct())
                .hasSize(1);

        site.set("--name", site.name() + "-anew");
        site.call("rebuild", archive, "--accept").assertFailure(1, "same-offsets");
        site.call("rebuild", archive, "--accept", "--resume-from", "same-offsets")
                .assertSuccess();
        site.assertExact();
    }

    @Test
    void aMirrorThatLagsIsAcceptedAsTruncated() {
        site.send(200);
        site.catchUp();
        replaceTopic(records().subList(0, 180));

        assertThat(site.call("offsets", "--accept", "--resume-from", "same-offsets")
                        .assertSuccess()
                        .err())
                .contains("On record", "truncated");
        site.expect(site.sendTo(0, 50));
        site.catchUp();
        site.assertExact();
    }

    @Test
    void aMirrorWithOtherOffsetsGoesOnFromATime() {
        site.send(200);
        site.catchUp();
        Instant failover = Instant.now();
        replaceTopic(records().subList(70, 200));
        List<Event> later = site.sendTo(0, 100);

        site.call("offsets", "--accept").assertFailure(1, "--resume-from TIME");
        site.call("offsets", "--accept", "--resume-from", "noon").assertFailure(2, "same-offsets");
        site.call("offsets", "--accept", "--resume-from", failover.toString()).assertSuccess();
        site.catchUp();
        site.expect(later);
        site.assertExact();
    }

    @Test
    void aFileThatWasPublishedBeforeTheIdsIsNotSentAgain() throws IOException {
        String file = Files.writeString(directory.resolve("events.csv"), "entity,event,time\n1,view,2026-03-04\n")
                .toString();
        site.call("publish", file).assertSuccess();
        String published = site.name() + ".published";
        List<ProducerRecord<byte[], byte[]>> asBefore = new ArrayList<>();
        Topics.read(site.kafka(), published, record -> {
            String key = new String(record.key(), StandardCharsets.UTF_8).replace(topicId(), ZERO);
            asBefore.add(new ProducerRecord<>(published, record.key(), null));
            asBefore.add(new ProducerRecord<>(published, key.getBytes(StandardCharsets.UTF_8), record.value()));
        });
        site.sendRecords(asBefore);

        assertThat(site.call("publish", file).assertSuccess().err()).contains("already published");
        site.catchUp();
        site.expected().add("entity", "1", "view", "2026-03-04", 1);
        site.assertExact();
    }

    private String topicId() {
        return Topics.get(admin.describeTopics(List.of(site.topic())).allTopicNames())
                .get(site.topic())
                .topicId()
                .toString();
    }

    /** Leaves the store as a broker without topic ids would have. */
    private void storeZeroId() {
        String id = topicId();
        String partition = site.topic() + "-0";
        try (Jedis redis = Shared.redis().connect()) {
            for (String key : metaKeys()) {
                Map<String, String> meta = redis.hgetAll(key);
                String history = meta.get("history:" + partition).replace(id, ZERO);
                String digest = HexFormat.of()
                        .toHexDigits(Hashing.xxh3_64().hashBytesToLong(history.getBytes(StandardCharsets.UTF_8)));
                redis.hset(key, "history:" + partition, history);
                redis.hset(
                        key,
                        "position:" + partition,
                        meta.get("position:" + partition).replaceAll("\\w+$", digest));
                redis.hset(key, "origin", meta.get("origin").replace(id, ZERO));
            }
        }
    }

    private List<String> metaKeys() {
        try (Jedis redis = Shared.redis().connect()) {
            return redis.keys(site.name() + ":*:meta").stream().sorted().toList();
        }
    }

    private static void loseKeys(String pattern) {
        try (Jedis redis = Shared.redis().connect()) {
            redis.keys(pattern).forEach(redis::del);
        }
    }

    private List<ConsumerRecord<byte[], byte[]>> records() {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        Topics.read(site.kafka(), site.topic(), records::add);
        return records;
    }

    /** The copies keep their timestamps, as in a mirror. */
    private void replaceTopic(List<ConsumerRecord<byte[], byte[]>> copied) {
        LocalKafka kafka = site.kafka();
        Topics.get(admin.deleteTopics(List.of(site.topic())).all());
        site.createTopic(1);
        try (var producer = Topics.producer(kafka, Map.of("max.in.flight.requests.per.connection", 1))) {
            Topics.send(
                    producer,
                    copied.stream()
                            .map(each ->
                                    new ProducerRecord<>(site.topic(), 0, each.timestamp(), each.key(), each.value()))
                            .toList());
        }
    }

    private void trim(long offset) {
        Topics.get(
                admin.deleteRecords(Map.of(new TopicPartition(site.topic(), 0), RecordsToDelete.beforeOffset(offset)))
                        .all());
    }
}
