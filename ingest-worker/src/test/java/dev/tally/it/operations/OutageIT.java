package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.tally.it.Load;
import dev.tally.it.Positions;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees while a server is down. */
class OutageIT {
    @Test
    void stoppingRedisFiresTheLagAlertAndShowsOnTheDashboardUntilItIsBack(@TempDir Path folder) throws IOException {
        try (LocalRedis redis = LocalRedis.start();
                Site site = new Site(Shared.kafka(), redis.url()).createTopic(2)) {
            Served worker = Served.start(site, "run");
            Load load = site.startLoad(100);
            try (Prometheus prometheus = new Prometheus(folder, worker);
                    Browser browser = new Browser()) {
                browser.open(worker.url());
                for (String query : shippedQueries(site)) {
                    site.await(
                            () -> assertThat(prometheus.query(query)).as(query).isNotEmpty());
                }
                browser.awaitText("#verdict", "Counts are current");
                site.await(() -> assertThat(prometheus.firing()).isEmpty());

                redis.stop();
                site.await(() -> assertThat(prometheus.firing()).contains("TallyLagging", "TallyCannotReachRedis"));
                browser.awaitText("#verdict", "Redis");
                browser.awaitText("#redis", "Unreachable");
                browser.awaitText("#checks", "behind");
                browser.awaitText("#subject", "Redis");
                browser.screenshot("redis-down");
                site.await(() -> assertThat(worker.sum("tally_bottleneck", "cause=redis"))
                        .isEqualTo(1));
                assertThat(worker.http().get("/health/live").status()).isEqualTo(200);
                assertThat(worker.tally().log().lines().filter(line -> line.startsWith("WARN")))
                        .isNotEmpty()
                        .doesNotHaveDuplicates();

                redis.restart();
                browser.awaitText("#verdict", "Counts are current");
                browser.awaitText("#redis", "AOF on");
                load.close();
                site.await(() -> assertThat(prometheus.firing()).isEmpty());
                assertThat(browser.complaints()).isEmpty();
            }
            site.awaitExact();
        }
    }

    private static List<String> shippedQueries(Site site) throws IOException {
        List<String> queries = new ArrayList<>(new ObjectMapper()
                .readTree(
                        Programs.DOCKER.resolve("grafana/dashboards/tally.json").toFile())
                .findValuesAsText("expr"));
        assertThat(queries).hasSizeGreaterThan(10);
        queries.add(new YAMLMapper()
                .readTree(Programs.DOCKER.resolve("kubernetes/autoscaling.yaml").toFile())
                .findValue("query")
                .asText());
        return queries.stream()
                .map(query -> query.replaceAll("store=\"[^\"]+\"", "store=\"" + site.name() + '"')
                        .replace("$__rate_interval", "1m"))
                .toList();
    }

    @Test
    void aWorkerThatStartsWhileRedisIsDownReportsTheRisingLag() {
        try (LocalRedis redis = LocalRedis.start();
                Site site = new Site(Shared.kafka(), redis.url())
                        .set("--shards", "8")
                        .createTopic(2)) {
            site.send(100);
            site.catchUp();
            redis.stop();
            site.send(40);

            Served worker = Served.start(site, "run");
            site.await(() -> assertThat(worker.sum("tally_lag_records")).isEqualTo(40));
            assertThat(new Positions(site).committedSum()).isEqualTo(100);
            double seconds = worker.sum("tally_lag_seconds");
            site.send(5);
            site.await(() -> assertThat(worker.sum("tally_lag_records")).isEqualTo(45));
            site.await(() -> assertThat(worker.sum("tally_lag_seconds")).isGreaterThan(seconds));
            assertThat(site.call("status").assertFailure(1, "Redis").out()).contains("by 45 records");

            redis.restart();
            site.await(() ->
                    assertThat(worker.values("tally_lag_seconds")).hasSize(3).containsOnly(0.0));
            site.awaitExact();
        }
    }

    @Test
    void withoutKafkaAWorkerIsAliveAndSaysWhatItLacks() {
        try (Site site = new Site()
                .set("--kafka", "127.0.0.1:" + Ports.free())
                .set("-X", "default.api.timeout.ms=300", "request.timeout.ms=300")) {
            Served worker = Served.start(site, "run");
            site.await(() ->
                    assertThat(worker.sum("tally_bottleneck", "cause=kafka")).isEqualTo(1));
            site.await(() -> assertThat(worker.sum("tally_kafka_up")).isZero());
            assertThat(worker.http().get("/health/live").status()).isEqualTo(200);
            assertThat(worker.http().get("/v1/status").at("/verdict/message")).contains("Cannot reach Kafka");
            site.call("status").assertFailure(1, "Cannot reach Kafka");
        }
    }
}
