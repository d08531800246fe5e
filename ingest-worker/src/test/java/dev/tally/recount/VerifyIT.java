package dev.tally.recount;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.archive.Archives;
import dev.tally.it.Load;
import dev.tally.it.Result;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.schemas.Event;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class VerifyIT {
    private final Instant now = Instant.now();
    private final LocalDate today = LocalDate.ofInstant(now, ZoneOffset.UTC);

    @AutoClose
    private final Site site = new Site().createTopic(3).set("--shards", "8");

    /** Adds to a counter in the shard that has the entity's view of today. */
    private void addByHand(String entity, String field, long amount) {
        try (Jedis redis = Shared.redis().connect()) {
            String key = redis.keys(site.name() + ":*:live:*").stream()
                    .filter(each -> redis.hexists(each, "entity\tview\n" + entity))
                    .findFirst()
                    .orElseThrow();
            redis.hincrBy(key, field, amount);
        }
    }

    private List<String> differences(String summary) {
        return site.call("verify", "--format", "jsonl").assertFailure(1, summary).rows().stream()
                .map(row -> row.get("entity").asText() + " " + row.get("event").asText() + " "
                        + row.get("period").asText() + " "
                        + (row.get("stored").asLong() - row.get("recounted").asLong()))
                .toList();
    }

    @Test
    void passesAnUntouchedStoreAndFindsOneChangedCounterWhileWorkersRun() {
        // Ahead of the clock, so that its period stays live across midnight.
        Event view = Event.of("changed", "view")
                .withTime(now.plus(Duration.ofHours(1)))
                .withId("twice");
        String day = LocalDate.ofInstant(view.time(), ZoneOffset.UTC).toString();
        site.send(List.of(view));
        site.sendRecords(List.of(site.record(null, view), new ProducerRecord<>(site.topic(), new byte[] {7})));
        site.send(2_000);
        site.start("run", "--flush-interval", "10ms");
        site.awaitExact();

        try (Load load = site.startLoad(2_000)) {
            site.await(() -> assertThat(site.expected().total()).isGreaterThan(3_000));
            Result untouched = site.call("verify").assertSuccess();
            assertThat(untouched.out()).isEmpty();
            assertThat(untouched.err()).contains("Every counter");

            addByHand("changed", "entity\tview\nchanged", 5);
            assertThat(differences("1 counter differs")).containsExactly("changed view " + day + " 5");
            site.call("verify", "--to", today.minusDays(1).toString()).assertSuccess();
            assertThat(load.isSending()).isTrue();
        }
    }

    @Test
    void findsAMissingEntityAnInventedOneAndAWrongTotal() {
        Event view = Event.of("lost", "view").withTime(now.plus(Duration.ofHours(1)));
        String day = LocalDate.ofInstant(view.time(), ZoneOffset.UTC).toString();
        site.set("--shards", "1").send(List.of(view));
        site.catchUp();
        addByHand("lost", "entity\tview\ninvented", 2);
        addByHand("lost", "entity\tview\n", 3);
        try (Jedis redis = Shared.redis().connect()) {
            redis.keys(site.name() + ":*:live:*").forEach(key -> redis.hdel(key, "entity\tview\nlost"));
        }

        assertThat(differences("3 counters differ"))
                .containsExactly("null view " + day + " 3", "invented view " + day + " 2", "lost view " + day + " -1");
    }

    @Test
    void saysWhenTheRecordsNoLongerReachBackUnlessAnArchiveHasThem(@TempDir Path archive) {
        sendOn(6);
        site.call("archive", archive.toString(), "--until-caught-up").assertSuccess();
        site.catchUp();
        Archives.trim(site, site.topic());
        sendOn(4);
        sendOn(1);
        site.catchUp();
        String week = today.minusDays(7).toString();
        String whole = today.minusDays(2).toString();

        site.call("verify", "--from", week).assertFailure(1, "no longer reach back", whole);
        assertThat(site.call("verify").assertSuccess().err()).contains("30 entities", whole);
        assertThat(site.call("verify", archive.toString(), "--from", week)
                        .assertSuccess()
                        .err())
                .contains("90 entities");
    }

    private void sendOn(int daysAgo) {
        Instant time = now.minus(Duration.ofDays(daysAgo));
        for (int i = 0; i < 30; i++) {
            var record = site.record(i % 3, Event.of(daysAgo + "-" + i, "view").withTime(time));
            site.sendRecords(List.of(
                    new ProducerRecord<>(site.topic(), i % 3, time.toEpochMilli(), record.key(), record.value())));
        }
    }
}
