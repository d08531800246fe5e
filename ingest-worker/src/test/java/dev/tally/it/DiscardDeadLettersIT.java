package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiscardDeadLettersIT {
    @AutoClose
    final Site site = new Site().set("--shards", "2").createTopic(1).createReplayTopic();

    @TempDir
    Path directory;

    @Test
    void discardedLettersNeverCountAndReplayedOnesCountOnce() throws IOException {
        Instant now = Instant.now();
        allow("view");
        site.send(List.of(Event.of("1", "view").withTime(now)));
        sendJunk();
        site.send(List.of(Event.of("2", "phone").withTime(now)));
        sendJunk();
        site.catchUp();

        site.call("dead-letters", "discard").assertFailure(2, "--yes");
        assertThat(site.deadLetters()).hasSize(3);
        Result discarded = site.call("dead-letters", "discard", "--reason", "unknown-format", "--yes")
                .assertSuccess();
        assertThat(discarded.out()).contains("2 waiting");
        assertThat(discarded.err()).contains("Kafka holds 1 of them");
        assertThat(site.deadLetters()).hasSize(2);
        assertThat(waitingReasons()).containsExactly("bad-value");

        allow("view, phone");
        site.catchUp();
        site.call("dead-letters", "replay").assertSuccess();
        site.catchUp();
        site.call("dead-letters", "discard", "--yes").assertSuccess();
        assertThat(site.deadLetters()).isEmpty();
        site.call("dead-letters", "replay").assertSuccess();
        site.catchUp();

        site.assertExact();
        assertThat(waitingReasons()).isEmpty();
        site.call("verify").assertSuccess();
    }

    @Test
    void aRetentionIsSetOnTheLettersAlone() {
        site.send(5);
        site.catchUp();
        String ofReplay = retentionOf(".replay");

        site.call("dead-letters", "retain", "--for", "6m", "--yes").assertFailure(2, "an hour or more");
        site.call("dead-letters", "retain", "--yes").assertFailure(2, "--for");
        site.call("dead-letters", "retain", "--for", "30d").assertFailure(2, "--yes");
        site.call("dead-letters", "retain", "--for", "30d", "--yes").assertSuccess();
        site.await(() -> assertThat(retentionOf(".dead")).isEqualTo("2592000000"));
        assertThat(retentionOf(".replay")).isEqualTo(ofReplay);
        site.call("dead-letters", "retain", "--for", "ever").assertSuccess();
        site.await(() -> assertThat(retentionOf(".dead")).isEqualTo("-1"));
    }

    private void allow(String events) throws IOException {
        Path config = Files.writeString(
                directory.resolve("tally.yaml"), "topics: {" + site.topic() + ": {allowed-events: [" + events + "]}}");
        site.set("--config", config.toString());
    }

    private void sendJunk() {
        site.sendRecords(List.of(new ProducerRecord<>(site.topic(), "junk".getBytes(UTF_8))));
    }

    private List<String> waitingReasons() {
        return site.call("dead-letters", "list", "--format", "jsonl").assertSuccess().rows().stream()
                .map(row -> row.get("reason").asText())
                .toList();
    }

    private String retentionOf(String suffix) {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, site.name() + suffix);
        try (Admin admin = site.kafka().admin()) {
            return Topics.get(admin.describeConfigs(List.of(topic)).all())
                    .get(topic)
                    .get("retention.ms")
                    .value();
        }
    }
}
