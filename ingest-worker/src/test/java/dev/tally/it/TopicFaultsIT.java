package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

class TopicFaultsIT {
    @AutoClose
    private final Site site = new Site();

    @AutoClose
    private final Admin admin = site.kafka().admin();

    private final Positions positions = new Positions(site);

    @Test
    void anAddedPartitionCountsFromItsFirstRecordWhereverTheStoreStarted() {
        site.createTopic(1).set("--start", "latest").set("-X", "metadata.max.age.ms=1000");
        site.catchUp();
        site.start("run");
        site.send(100);
        site.awaitExact();

        Topics.get(admin.createPartitions(Map.of(site.topic(), NewPartitions.increaseTo(3)))
                .all());
        site.expect(site.sendTo(1, 200));
        site.expect(site.sendTo(2, 200));

        site.awaitExact();
    }

    @Test
    void abortedRecordsAreNotCountedAndTheLagEndsAtZero() {
        site.createTopic(2).start("run");
        try (var producer = Topics.producer(site.kafka(), Map.of("transactional.id", site.topic()))) {
            producer.initTransactions();
            for (boolean commit : new boolean[] {false, true, true, false, true, false}) {
                List<Event> events = site.traffic().next(200);
                producer.beginTransaction();
                Topics.send(
                        producer,
                        events.stream().map(event -> site.record(null, event)).toList());
                if (commit) {
                    producer.commitTransaction();
                    site.expect(events);
                } else {
                    producer.abortTransaction();
                }
            }
        }
        // Each transaction leaves a marker in both partitions.
        positions.awaitCommitted(6 * (200 + 2));
        site.await(positions::assertNoLag);
        site.assertExact();
    }

    @Test
    void compactionsGapsAreNotTakenForLoss() {
        Map<String, String> eager =
                Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0.01", "segment.ms", "60000");
        site.kafka().createTopic(site.topic(), 1, eager);
        site.send(1);
        site.catchUp();
        // Each key's last record survives, so the first to go is the one at the store's own offset.
        List<Event> events = site.traffic().next(20);
        Event last = site.traffic().next();
        for (int round = 0; round < 3; round++) {
            site.sendRecords(events.stream()
                    .map(event -> keyed("key-" + events.indexOf(event), event, 0))
                    .toList());
        }
        // Only a closed segment is compacted, and a timestamp ten minutes later closes it.
        site.sendRecords(List.of(keyed("last", last, 10)));
        site.await(() -> {
            List<Long> left = new ArrayList<>();
            Topics.read(site.kafka(), site.topic(), record -> left.add(record.offset()));
            assertThat(left).hasSize(1 + 20 + 1);
        });

        site.catchUp();

        site.expect(events);
        site.expect(List.of(last));
        site.assertExact();
    }

    @Test
    void aGapStopsItsPartitionAloneUntilAcceptedAndStaysOnRecord() {
        site.createTopic(2).expect(site.sendTo(0, 100));
        site.catchUp();
        List<Event> afterGap = site.sendTo(0, 100).subList(50, 100);
        deleteBefore(150);

        site.call("run", "--until-caught-up").assertFailure(1, site.topic(), "100", "--accept");
        Tally worker = site.start("run");
        site.expect(site.sendTo(1, 100));
        site.awaitExact();
        worker.awaitLog(site.topic(), "100", "--accept");
        assertThat(positions.shown().get(0).get("state").asText()).contains("gap");

        site.call("offsets", "--accept").assertSuccess();
        site.expect(afterGap);
        site.awaitExact();
        site.await(positions::assertNoLag);
        assertThat(site.call("offsets").err()).contains("On record", "100 to 149");
        // What was lost may have been late events of any day.
        assertThat(site.call("export", "--from", "2020-01-01", "--to", "2020-01-02")
                        .err())
                .contains("lost in a gap");
    }

    @ParameterizedTest
    @CsvSource({"50, false", "400, false", "400, true"})
    void aTopicMadeAgainIsNoticed(int records, boolean underARunningWorker) {
        site.createTopic(1).send(200);
        site.catchUp();
        Tally worker = underARunningWorker ? site.start("run") : null;
        if (underARunningWorker) {
            site.send(1);
            site.awaitExact();
        }

        Topics.get(admin.deleteTopics(List.of(site.topic())).all());
        site.createTopic(1);
        List<Event> fresh = site.sendTo(0, records);

        if (underARunningWorker) {
            worker.awaitLog(site.topic(), "--accept");
        } else {
            site.call("run", "--until-caught-up").assertFailure(1, site.topic(), "--accept");
        }
        site.assertExact();

        site.call("offsets", "--accept").assertSuccess();
        if (!underARunningWorker) {
            site.catchUp();
        }
        site.expect(fresh);
        site.awaitExact();
    }

    @Test
    void aNewStoreStartsAtTheOldestRecordLeftAndSaysSo() {
        site.createTopic(1).expect(site.sendTo(0, 300).subList(120, 300));
        deleteBefore(120);

        site.catchUp();

        site.assertExact();
        assertThat(site.call("export").assertSuccess().err()).containsIgnoringCase("incomplete");
    }

    @Test
    void aStoreThatRedisLostKeepsItsZoneAndStartEvenOnceItsCommitsHaveExpired() {
        site.createTopic(1).inZone("Asia/Kathmandu").set("--start", "latest").set("--shards", "4");
        site.sendTo(0, 50);
        site.catchUp();
        site.send(300);
        loseStoreAndCommits();

        site.call("run", "--until-caught-up", "--zone", "UTC")
                .assertFailure(2, "Asia/Kathmandu", site.name() + ".store");
        site.set("--zone").set("--start").catchUp();
        site.assertExact();

        deleteBefore(100);
        loseStoreAndCommits();
        site.call("run", "--until-caught-up").assertFailure(1, "offsets 50 to 99");
    }

    @Test
    void shardsThatDisagreeOnRecordsWhichAreGoneMarkTheirAnswers() {
        site.createTopic(1).set("--shards", "2").send(20);
        site.catchUp();
        deleteBefore(20);
        try (Jedis redis = Shared.redis().connect()) {
            redis.hset(
                    redis.keys(site.name() + ":*:meta").iterator().next(), "refused:" + site.topic() + "-0", "7:3:3");
        }

        site.catchUp();

        assertThat(site.call("offsets").err()).contains("On record", "differently");
        assertThat(site.call("export").err()).contains("lost in a gap");
    }

    private void loseStoreAndCommits() {
        positions.awaitMembers(0);
        Topics.get(admin.deleteConsumerGroups(List.of(site.name())).all());
        try (Jedis redis = Shared.redis().connect()) {
            redis.keys(site.name() + ":*").forEach(redis::del);
        }
    }

    private ProducerRecord<byte[], byte[]> keyed(String key, Event event, int minutesAhead) {
        long timestamp = Instant.now().plus(Duration.ofMinutes(minutesAhead)).toEpochMilli();
        return new ProducerRecord<>(site.topic(), 0, timestamp, key.getBytes(UTF_8), EventAvro.encode(event));
    }

    private void deleteBefore(long offset) {
        Topics.get(
                admin.deleteRecords(Map.of(new TopicPartition(site.topic(), 0), RecordsToDelete.beforeOffset(offset)))
                        .all());
    }
}
