package dev.tally.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import dev.tally.config.Flags;
import dev.tally.config.Settings;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.mapping.GivenMapping;
import dev.tally.mapping.Mapping;
import dev.tally.redis.Redis;
import dev.tally.worker.Worker;
import dev.tally.worker.WorkerSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A store whose first records were counted under a mapping text of version 1. */
class MappingUpgradeIT {
    /** The default mapping, as release 0.2.0 recorded it. */
    private static final String TEXT_1 = """
            {"format":1,"wire":"auto","registry":false,"duplicate-window":20000,"schemas":[],"topics":{"*":{\
            "id":["id"],"counters":[{"kind":"entity","entity":["entity"],"event":["event"],\
            "time":["time","$timestamp"],"time-format":"auto","count":["count",{"const":"1"}],\
            "visitor":["visitor"],"where":[],"allowed-events":[]}]}}}""";

    private static final String DAY = "2024-03-01";

    @AutoClose
    private final Site site = new Site().createTopic(1).createReplayTopic().set("--shards", "4");

    private void send(String entity, String... members) {
        site.sendRecords(Stream.of(members)
                .map(own -> "{'entity': '" + entity + "', 'event': 'view', 'time': '" + DAY + "', " + own + "}")
                .map(json -> json.replace('\'', '"').getBytes(UTF_8))
                .map(value -> new ProducerRecord<byte[], byte[]>(site.topic(), 0, null, value))
                .toList());
    }

    private void sendWhatVersionsReadDifferently(String entity) {
        send(entity, "'id': 'NULL'", "'id': 'NULL'", "'id': 'r'", "'id': 'r', 'event': 'phone'");
        send(entity, "'time': 202403012330", "'count': '1,200'", "'time': '1800-01-01'");
    }

    private void countByVersion1() {
        Settings settings = new Settings(
                new Flags(Map.of(), List.of()),
                Map.of(
                        "TALLY_KAFKA", site.kafka().address(),
                        "TALLY_REDIS", Shared.redis().url(),
                        "TALLY_TOPIC", site.topic(),
                        "TALLY_NAME", site.name(),
                        "TALLY_SHARDS", "4"));
        WorkerSettings usual = settings.worker(true, false);
        Mapping first = Mapping.fromJson(TEXT_1);
        WorkerSettings old = new WorkerSettings(
                usual.kafka(),
                usual.store(),
                usual.start(),
                new GivenMapping(first, Set.of(GivenMapping.Part.RULES)),
                first,
                null,
                usual.flushInterval(),
                usual.maxFlushInterval(),
                true,
                false);
        try (Redis redis = new Redis(settings.redis())) {
            assertThat(new Worker(old, redis, new IngestMeters(new MetricRegistry()), () -> false).run())
                    .isTrue();
        }
    }

    @Test
    void eachRecordKeepsItsVersionThroughVerifyReplayAndARecount() {
        sendWhatVersionsReadDifferently("old");
        countByVersion1();
        site.expected()
                .add("entity", "old", "view", DAY, 2)
                .add("entity", "old", "view", "1976-05-31", 1)
                .add("entity", "old", "view", "1800-01-01", 1);

        send("old", "'id': 'r'");
        sendWhatVersionsReadDifferently("new");
        site.catchUp();
        site.expected().add("entity", "new", "view", DAY, 1_204).add("entity", "new", "phone", DAY, 1);
        site.assertExact();
        site.call("verify").assertSuccess();

        site.call("dead-letters", "replay").assertSuccess();
        site.catchUp();
        site.expected().add("entity", "old", "view", DAY, 1_200);
        site.assertExact();

        try (var redis = Shared.redis().connect()) {
            for (String key : redis.keys(site.name() + ":*2024*")) {
                redis.keys(key.substring(0, key.indexOf('}') + 1) + "*").forEach(redis::del);
            }
        }
        assertThat(site.call("export").exit()).isEqualTo(1);
        site.catchUp();
        site.assertExact();
        site.call("verify").assertSuccess();
    }
}
