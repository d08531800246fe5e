package dev.tally.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Result;
import dev.tally.local.LocalCluster;
import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** What rented servers do differently, on stand-ins. */
class ManagedRedisIT extends RedisFixture {
    private LocalRedis useStandIn(String refusedIf, String refusal, UnaryOperator<String> info) throws IOException {
        LocalRedis server = own(LocalRedis.start());
        site.set(
                "--redis",
                own(new ManagedRedisStandIn(server, refusedIf, refusal, info)).url());
        site.set("--shards", "2");
        return server;
    }

    @Test
    void countsSealsAndBacksUpWithoutTimeOrInfoInScriptsAndCallsWhatInfoOmitsUnknown() throws IOException {
        LocalRedis server = useStandIn(
                "command == 'TIME' or command == 'INFO'",
                "ERR This Redis command is not allowed from script",
                info -> info.replaceAll("(?m)^(?!redis_version|redis_mode|role).*\\R", ""));
        sendViews(8, Instant.now().minus(Duration.ofDays(2)));
        sendViews(8, Instant.now());
        site.send(300);
        assertThat(site.catchUp().err()).doesNotContain("not allowed");
        assertThat(keys(server, "sealed:*")).isNotEmpty();
        assertBothReadsExact();

        String place = Scratch.directory("backups").toString();
        site.call("backup", place).assertSuccess();
        on(server, redis -> redis.flushAll());
        site.call("restore", place).assertSuccess();
        site.assertExact();

        assertThat(site.call("status", "--checks", "--format", "csv")
                        .assertSuccess()
                        .out())
                .contains(
                        "durability,warning",
                        "eviction,warning",
                        "memory,warning",
                        "does not report",
                        "redis-rights,ok");
    }

    @Test
    void anEvictingPolicyIsRefusedThoughItsLimitIsHidden() throws IOException {
        useStandIn("false", "", info -> info.replaceAll("maxmemory:.*\\R", "").replace("noeviction", "allkeys-lru"));
        site.call("run", "--until-caught-up").assertFailure(2, "allkeys-lru", "noeviction");
    }

    @Test
    void aServerThatForbidsUndeclaredKeysIsRefusedBeforeAnyWrite() throws IOException {
        LocalRedis server = useStandIn(
                "key and not string.find(' ' .. table.concat(KEYS, ' ') .. ' ', ' ' .. key .. ' ', 1, true)",
                "ERR script tried accessing undeclared key",
                info -> info);
        site.call("run", "--until-caught-up").assertFailure(2, "keys that they do not declare", "undeclared key");
        assertThat(keys(server, "*")).isEmpty();
    }

    @Test
    void statusFindsALimitOnARequestsArguments() throws IOException {
        ManagedRedisStandIn serverless =
                own(new ManagedRedisStandIn(own(LocalRedis.start()), "false", "", info -> info));
        serverless.maxArguments = 3_999;
        site.set("--redis", serverless.url()).call("status").assertFailure(1, "thousands of arguments");
    }

    @Test
    void dragonflyIsRefusedByName() throws IOException {
        useStandIn("false", "", info -> "dragonfly_version:df-v1.30.0\r\n" + info);
        site.call("run", "--until-caught-up").assertFailure(2, "is Dragonfly");
    }

    @Test
    void valkeysSentinelIsKnownForOne() throws IOException {
        useStandIn("false", "", info -> "redis_version:7.2.4\r\nserver_mode:sentinel\r\n");
        site.call("run", "--until-caught-up").assertFailure(2, "is a Sentinel", "redis-sentinel://");
    }

    @Test
    void aClusterNodesCertificateMayNameTheUrlsHostInPlaceOfItsAddress() {
        Certificate certificate = Certificate.make("dns:localhost");
        String port = String.valueOf(Ports.free());
        own(LocalCluster.start(
                1,
                0,
                "--cluster-announce-ip",
                "127.0.0.1",
                "--tls-cluster",
                "yes",
                "--tls-port",
                port,
                "--tls-auth-clients",
                "no",
                "--tls-cert-file",
                certificate.pem().toString(),
                "--tls-key-file",
                certificate.keyPem().toString(),
                "--tls-ca-cert-file",
                certificate.pem().toString()));
        site.set("--redis-ca", certificate.pem().toString());
        site.set("--redis", "rediss://127.0.0.1:" + port).call("run").assertFailure(2, "is for another host");

        site.set("--redis", "rediss://localhost:" + port).send(200);
        site.catchUp();
        site.assertExact();
        assertThat(site.call("status").out()).contains("Redis at 127.0.0.1:" + port);
    }

    @Test
    void statusNamesEachCommandThatTheManualGivesAWorker() {
        LocalRedis server = useServer();
        site.set("--redis", "redis://" + Rights.login("worker") + server.address())
                .set("--shards", "2");
        Rights.grant(server, "worker", site.name());
        site.catchUp();
        assertThat(site.call("status").assertSuccess().out()).contains("Redis allows every command");

        for (String command : Rights.commands("worker")) {
            Rights.grant(server, "worker", site.name(), command.replace('+', '-'));
            Result status = site.call("status");
            assertThat(status.exit()).as(command).isNotZero();
            // Without these, Redis cannot be asked.
            if (command.matches("\\+(info|eval|evalsha|hmget|hget|hvals|hscan|exists|llen|zrangebylex)")) {
                assertThat(status.err()).containsPattern("(?i)NOPERM.*\\b" + command.substring(1) + "\\b");
            } else {
                assertThat(status.err()).contains("ACL SETUSER NAME ~" + site.name() + ":* " + command + "`");
            }
        }
    }
}
