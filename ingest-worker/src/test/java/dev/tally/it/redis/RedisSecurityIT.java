package dev.tally.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.http.Client;
import dev.tally.it.Result;
import dev.tally.it.Tally;
import dev.tally.it.Visitors;
import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import dev.tally.schemas.Event;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedisSecurityIT extends RedisFixture {
    private final int tlsPort = Ports.free();
    private final LocalRedis server = useServer(
            "--tls-port", String.valueOf(tlsPort),
            "--tls-cert-file", Certificate.LOOPBACK.pem().toString(),
            "--tls-key-file", Certificate.LOOPBACK.keyPem().toString(),
            "--tls-ca-cert-file", Certificate.LOOPBACK.pem().toString(),
            "--tls-auth-clients", "no");

    @BeforeEach
    void logInAsTheWorker() {
        Rights.grant(server, "worker", site.name());
        Rights.grant(server, "reader", site.name());
        site.set("--redis", url("worker")).set("--shards", "2");
        site.set("--redis-ca", Certificate.LOOPBACK.pem().toString());
    }

    private String url(String user) {
        return "rediss://" + Rights.login(user) + "127.0.0.1:" + tlsPort;
    }

    @Test
    void theDocumentedRightsSufficeThroughSealingRetentionAndADeadLetter() {
        Instant now = Instant.now();
        Event expiring = Event.of("old", "view").withTime(now.minus(Duration.ofDays(100)));
        site.sendRecords(List.of(site.record(0, expiring), new ProducerRecord<>(site.topic(), new byte[] {1})));
        // So many kinds of event in a day that the store indexes some by entity.
        site.send(IntStream.range(0, 400)
                .mapToObj(n -> Event.of("7", "event-" + n / 2).withTime(now.minus(Duration.ofDays(n % 2))))
                .toList());
        site.send(300);
        site.catchUp();
        site.set("--retention", "2").call("expire", "--yes").assertSuccess();
        assertThat(site.catchUp().err()).doesNotContain("WARN");
        assertThat(keys(server, "sealed:*")).isNotEmpty();
        assertThat(site.deadLetters()).hasSize(1);

        site.set("--redis", url("reader"));
        assertBothReadsExact();
        int port = Ports.free();
        Tally serve = site.start("serve", "--http", "127.0.0.1:" + port, "--drain", "0");
        serve.awaitLog("Serving");
        assertThat(new Client(port).get("/v1/counts?entity=7&event=event-199").at("/entities/0/counters/0/total"))
                .isEqualTo("2");
        assertThat(new Client(port).get("/health/ready").status()).isEqualTo(200);
        assertThat(on(server, redis -> redis.aclLog()).size()).as("denials").isZero();
    }

    @Test
    void aClientCertificateOpensAServerThatAsksForOne() {
        on(server, redis -> redis.configSet("tls-auth-clients", "yes"));
        site.set("--redis-keystore", Certificate.LOOPBACK.keyStore().toString());
        site.call("export").assertFailure(2, "--redis-keystore-password");

        site.set("--redis-keystore-password", Certificate.STORE_PASSWORD).send(100);
        site.catchUp();
        site.assertExact();
    }

    @Test
    void eachMissingRightIsNamedAndLeavesNothingHalfApplied(@TempDir Path directory) {
        Visitors.configure(site, directory, "{uniques: true}");
        Instant now = Instant.now();
        for (String command : Rights.commands("worker")) {
            Rights.grant(server, "worker", site.name(), command.replace('+', '-'));
            // Each shard gets a finished day below its newest, for the sealer. The same few counters never add up to
            // a backfill, which would leave it no work.
            sendViews(8, now.minus(Duration.ofDays(2)));
            sendViews(8, now);
            // A visit in a finished month, whose log is sealed at once.
            site.send(List.of(Event.of(0, "view").withVisitor("ann").withTime(now.minus(Duration.ofDays(62)))));
            assertNames(command, site.call("run", "--until-caught-up"));
        }
        Rights.grant(server, "worker", site.name());
        assertThat(site.catchUp().err()).doesNotContain("recount");
        site.assertExact();

        for (String command : Rights.commands("reader")) {
            Rights.grant(server, "reader", site.name(), command.replace('+', '-'));
            assertNames(command, site.call("export", "--redis", url("reader")).assertFailure(2, "NOPERM"));
        }
    }

    private static void assertNames(String command, Result result) {
        assertThat(result.err())
                .containsPattern("(?i)refuses this user.*\\b" + command.substring(1) + "\\b")
                .doesNotContain(Rights.PASSWORD, "\tat ");
    }

    @Test
    void aWrongLoginOrCertificateGetsOneLineWithoutThePassword() {
        site.set("--redis", url("worker").replace(Rights.PASSWORD, Rights.PASSWORD + "s"));
        assertRefused("WRONGPASS");
        site.set("--redis", url("worker").replace("127.0.0.1", "localhost"));
        assertRefused("certificate", "is for another host", "localhost");
        site.set("--redis", url("worker"));
        site.call("run", "--name", site.name() + "-other").assertFailure(2, "NOPERM", "key");
        on(server, redis -> redis.configSet("tls-auth-clients", "yes"));
        assertRefused("client certificate", "tls-auth-clients");
        site.set("--redis-ca");
        assertRefused("certificate", "not trusted", "--redis-ca");
        assertThat(keys(server, "*")).isEmpty();

        site.set("--redis", "redis://" + Rights.login("worker") + server.address() + "/1");
        assertRefused("NOPERM", "select");
        Rights.grant(server, "worker", site.name(), "+select");
        site.send(100);
        site.catchUp();
        site.assertExact();

        on(server, redis -> redis.configSet("requirepass", Rights.PASSWORD));
        site.set("--redis", server.url());
        assertRefused("NOAUTH");
    }

    private void assertRefused(String... words) {
        String log = site.call("run").assertFailure(2, words).err();
        assertThat(log).doesNotContain(Rights.PASSWORD);
    }
}
