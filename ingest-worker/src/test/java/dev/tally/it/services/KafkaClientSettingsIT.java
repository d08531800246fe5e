package dev.tally.it.services;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Site;
import dev.tally.local.Scratch;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class KafkaClientSettingsIT {
    @AutoClose
    private final Site site = new Site().createTopic(1).createReplayTopic().set("--shards", "2");

    @Test
    void tallysDefaultsGiveWayToTheUsersTimeouts() {
        site.set("-X", "request.timeout.ms=60000", "heartbeat.interval.ms=10000");
        site.send(100);
        site.sendRecords(List.of(new ProducerRecord<>(site.topic(), new byte[] {1})));
        site.catchUp();
        site.assertExact();
        assertThat(site.deadLetters()).hasSize(1);
    }

    @Test
    void aSettingThatOnlyTheProducerRefusesEndsACommandAtItsStart() {
        site.set("-X", "delivery.timeout.ms=1000");
        site.call("run", "--until-caught-up").assertFailure(2, "delivery.timeout.ms", "request.timeout.ms");
        site.set("-X", "interceptor.classes=com.example.Missing");
        site.call(
                        "collect",
                        "--http",
                        "127.0.0.1:0",
                        "--spool",
                        Scratch.directory("spool").toString())
                .assertFailure(2, "com.example.Missing", "plugins folder");
        site.set("-X", "linger.ms=soon");
        site.call("run", "--until-caught-up").assertFailure(2, "linger.ms", "soon");
    }
}
