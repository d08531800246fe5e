package dev.tally.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Positions;
import dev.tally.it.Result;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Topics;
import dev.tally.local.LocalRedis;
import dev.tally.schemas.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class StatusIT {
    @Test
    void withNoWorkerItShowsTheLagAndFailsOnceThatIsTooOldOrStopped() throws Exception {
        try (Site site = new Site().createTopic(1).set("--shards", "8")) {
            site.call("status").assertFailure(1, "holds no store");
            site.send(50);
            site.catchUp();
            new Positions(site).awaitMembers(0);
            assertThat(site.call("status").assertSuccess().out())
                    .contains("Counts are current", "No worker is running");
            site.call("status", "--strict").assertFailure(1, "No worker is running");

            site.send(7);
            Result behind = site.call("status", "--max-lag", "0", "--format", "jsonl")
                    .assertFailure(1, "by 7 records", "No worker");
            assertThat(behind.rows().get(0).toString())
                    .contains("\"offset\":50,\"end\":57,\"lag\":7", "\"owner\":null");

            try (Admin admin = site.kafka().admin()) {
                admin.deleteRecords(Map.of(new TopicPartition(site.topic(), 0), RecordsToDelete.beforeOffset(55)))
                        .all()
                        .get();
            }
            site.call("status").assertFailure(1, "has a gap", "offsets --accept");
        }
    }

    @Test
    void aBacklogIsAsOldAsItsTimestampsButNoOlderThanTheLastCatchUp() {
        try (Site site = new Site().createTopic(1).set("--shards", "8")) {
            long hoursAgo = Instant.now().minus(Duration.ofHours(3)).toEpochMilli();
            byte[] event = site.record(0, Event.of("1", "view")).value();
            List<ProducerRecord<byte[], byte[]>> old =
                    List.of(new ProducerRecord<>(site.topic(), 0, hoursAgo, null, event));
            site.sendRecords(old);
            site.call("status").assertFailure(1, "3 hours behind");
            site.catchUp();
            site.sendRecords(old);
            assertThat(site.call("status", "--max-lag", "600").assertSuccess().out())
                    .contains("by 1 record");
        }
    }

    @Test
    void anOpenTransactionIsNamedAsTheCauseOfItsLag() {
        try (Site site = new Site().createTopic(1).set("--shards", "8");
                var producer = Topics.producer(site.kafka(), Map.of("transactional.id", site.name()))) {
            site.start("run");
            producer.initTransactions();
            producer.beginTransaction();
            Topics.send(producer, List.of(site.record(0, Event.of("1", "view"))));
            site.await(() -> site.call("status", "--max-lag", "3")
                    .assertFailure(1, "open transaction holds back " + site.topic() + "-0"));
            producer.abortTransaction();
            site.await(() -> site.call("status", "--max-lag", "0").assertSuccess());
        }
    }

    @Test
    void rejectsAreCountedOnceByReasonAndSetAgainstEveryPartition() {
        try (LocalRedis redis = LocalRedis.start();
                Site site = new Site(Shared.kafka(), redis.url()).createTopic(4).set("--shards", "4")) {
            site.send(9_671);
            ProducerRecord<byte[], byte[]> late = new ProducerRecord<>(
                    site.topic(),
                    "app-7".getBytes(UTF_8),
                    "{\"entity\": 1, \"event\": \"view\", \"time\": \"\u202esoon\"}".getBytes(UTF_8));
            late.headers().add("producer", "checkout".getBytes(UTF_8));
            site.sendRecords(
                    Collections.nCopies(500, new ProducerRecord<>(site.topic(), late.key(), new byte[] {'{'})));
            site.sendRecords(Collections.nCopies(9, late));
            site.catchUp();
            String counted = "509 records rejected in the last hour, 5 % of those read (500 malformed, 9 bad-time)";
            String before = site.call("status").assertSuccess().out();
            assertThat(before)
                    .contains(counted, "app-7", "producer=checkout", "\\u202esoon")
                    .doesNotContain("\u202e", "tally.reason");

            try (var jedis = redis.connect()) {
                jedis.flushAll();
            }
            site.catchUp();

            assertThat(site.deadLetters()).hasSize(2 * 509);
            assertThat(site.call("status").assertSuccess().out())
                    .contains(counted)
                    .endsWith(before.substring(before.lastIndexOf("\n\n")));
        }
    }

    @Test
    void itNamesEveryUnsafeSetting() {
        try (LocalRedis redis = LocalRedis.start("--appendonly", "no");
                Site site = new Site(Shared.kafka(), redis.url()).set("--shards", "8")) {
            site.kafka().createTopic(site.topic(), 1, Map.of("retention.ms", "36000000"));
            site.send(20);
            site.sendRecords(Collections.nCopies(20, new ProducerRecord<>(site.topic(), new byte[] {'{'})));
            site.catchUp();
            try (var jedis = redis.connect()) {
                jedis.configSet(Map.of("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru"));
            }
            Result result = site.call("status", "--checks", "--format", "csv")
                    .assertFailure(1, "appendonly yes", "noeviction", "20 records rejected in the last hour, 50 %");
            assertThat(result.out()).startsWith("check,result,message").contains("retention,warning", "10 hours");
        }
    }
}
