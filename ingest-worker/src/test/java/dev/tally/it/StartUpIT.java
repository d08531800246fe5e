package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StartUpIT {
    private static final String PASSWORD = "s3cret-pw";

    @AutoClose
    private final Site site = new Site();

    @Test
    void aWrongSettingGetsOneLine() {
        Result result = site.spawn("run", "--zone", "Mars/Olympus").await();
        assertThat(result.assertFailure(2, "--zone").err()).hasLineCount(1);
    }

    @Test
    void aCommandFailsInOneLineWithoutRedis() {
        String nobody = Ports.HOST + ":" + Ports.free();
        Result result = site.call("export", "--redis", "redis://:" + PASSWORD + "@" + nobody);
        assertThat(result.assertFailure(1, nobody).err()).hasLineCount(1).doesNotContain(PASSWORD);
    }

    @Test
    void aCommandFailsInOneLineWithoutKafka() {
        site.createTopic(1).catchUp();
        String nobody = Ports.HOST + ":" + Ports.free();
        Result result = site.call(
                "offsets", "--kafka", nobody, "-X", "default.api.timeout.ms=500", "-X", "request.timeout.ms=500");
        assertThat(result.assertFailure(1, nobody).err()).hasLineCount(1);
    }

    @Test
    void passwordsStayOutOfEvenTheDebugLog() {
        try (LocalRedis redis = LocalRedis.start("--requirepass", PASSWORD)) {
            site.createTopic(1).send(100);
            site.set("--redis", "redis://:" + PASSWORD + "@" + redis.address());
            site.set("-X", "ssl.key.password=" + PASSWORD, "basic.auth.user.info=tally:" + PASSWORD);

            Result run = site.spawn("run", "--until-caught-up", "--log-level", "debug")
                    .await();
            assertThat(run.assertSuccess().err()).isNotEmpty().doesNotContain(PASSWORD);
            site.assertExact();

            Result refused = site.call("export", "--redis", "redis://:not-" + PASSWORD + "@" + redis.address());
            assertThat(refused.exit()).isNotZero();
            assertThat(refused.err()).hasLineCount(1).contains(redis.address()).doesNotContain(PASSWORD);
        }
    }

    @Test
    void runWaitsForRedis() {
        try (LocalRedis redis = LocalRedis.start()) {
            redis.kill();
            site.createTopic(2).set("--redis", redis.url()).send(500);
            Tally worker = site.start("run", "--until-caught-up");
            worker.awaitLog(redis.address());

            redis.restart();
            assertThat(worker.await().assertSuccess().err()).doesNotContain("\tat ");
            site.assertExact();
        }
    }

    @Test
    void aMissingTopicIsNamedAndNotCreated() {
        Tally worker = site.start("run");
        worker.awaitLog(site.topic(), "not exist");
        worker.stop();

        try (Admin admin = site.kafka().admin()) {
            assertThat(Topics.get(admin.listTopics().names())).doesNotContainAnyElementsOf(List.of(site.topic()));
        }
    }
}
