package dev.tally.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Site;
import dev.tally.it.TallyProcess;
import dev.tally.it.Topics;
import dev.tally.local.LocalCluster;
import dev.tally.local.LocalKafka;
import dev.tally.local.LocalRedis;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One visit to a worker on a Cluster and on Kafka with access rules, while one thing after another goes wrong. */
class DashboardFaultsIT {
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    @AutoClose
    final Browser browser = new Browser();

    private Site site;

    @Test
    void thePageNamesEachCause() throws IOException {
        try (LocalKafka kafka = LocalKafka.startSecure("SASL_PLAINTEXT", brokerConfig());
                LocalCluster cluster = LocalCluster.start(2, 0);
                Site opened = new Site(kafka, cluster.url())) {
            site = opened.set("--shards", "4").set("--kafka", kafka.secureAddress());
            site.set(
                    "-X",
                    "security.protocol=SASL_PLAINTEXT",
                    "sasl.mechanism=PLAIN",
                    "sasl.jaas.config=" + LOGIN + "username=\"tally\" password=\"secret\";");
            allow(ResourceType.GROUP, site.name(), AclOperation.READ);
            allow(ResourceType.TOPIC, site.topic(), AclOperation.READ);
            allow(ResourceType.TOPIC, site.name() + ".replay", AclOperation.READ, AclOperation.CREATE);
            allow(ResourceType.TOPIC, site.name() + ".dead", AclOperation.WRITE, AclOperation.CREATE);
            allow(ResourceType.TOPIC, site.name() + ".store", AclOperation.ALL);
            TallyProcess worker = site.spawn("run", "--http", "127.0.0.1:0");
            browser.open(Served.by(worker).url());

            seeThatTheTopicIsMissing();
            seeWhichRightsAreMissing();
            findTheWorkerInItsLog(worker);
            seeRejectsAndWhoSentThem();
            seeARecount(cluster);
            freeze(worker);
            restartKafka();
            stopAPrimary(cluster.primaries().get(1));
            assertThat(browser.complaints()).isEmpty();
        }
    }

    private static Map<String, String> brokerConfig() {
        return Map.of(
                "sasl.enabled.mechanisms", "PLAIN",
                "listener.name.sasl_plaintext.plain.sasl.jaas.config", LOGIN + "user_tally=\"secret\";",
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users", "User:ANONYMOUS");
    }

    private void allow(ResourceType type, String name, AclOperation... operations) {
        try (Admin admin = site.kafka().admin()) {
            for (AclOperation operation : operations) {
                AclBinding acl = new AclBinding(
                        new ResourcePattern(type, name, PatternType.LITERAL),
                        new AccessControlEntry("User:tally", "*", operation, AclPermissionType.ALLOW));
                Topics.get(admin.createAcls(List.of(acl)).all());
            }
        }
    }

    private void seeThatTheTopicIsMissing() {
        browser.awaitText("#verdict", "The topic " + site.topic() + " does not exist");
        assertThat(browser.find("main").getText()).doesNotContain("without Kafka", "allow", "cannot be read");
        site.createTopic(2);
    }

    private void seeWhichRightsAreMissing() {
        browser.awaitText("#verdict", "Counts are current");
        browser.awaitText("#checks", "allow DescribeConfigs", "run tally backup");
        assertThat(browser.find("#checks").getText()).doesNotContain("`");
    }

    private void findTheWorkerInItsLog(TallyProcess worker) {
        browser.awaitText("#partitions", "(this worker)");
        worker.awaitLog(browser.find("#partitions td:last-child").getText().replace(" (this worker)", ""));
        browser.awaitChart("#lag-chart", "0 s");
        assertThat(browser.contrast("#verdict")).isGreaterThan(4.5);
    }

    private void seeRejectsAndWhoSentThem() throws IOException {
        site.send(9_671);
        site.await(() -> site.call("query", "--all").assertSuccess());
        ProducerRecord<byte[], byte[]> bad =
                new ProducerRecord<>(site.topic(), "=app-7".getBytes(UTF_8), "{<b>\u202egnp.exe".getBytes(UTF_8));
        bad.headers().add("producer", "checkout".getBytes(UTF_8));
        site.sendRecords(Collections.nCopies(509, bad));
        browser.awaitText("#checks", "allow Read on the dead-letter topic");
        allow(ResourceType.TOPIC, site.name() + ".dead", AclOperation.READ);

        browser.awaitText("#reject-counts", "509 records in the last hour: 509 malformed");
        browser.awaitText("#rejects", "{<b>\\u202egnp.exe", "=app-7", "producer=checkout");
        browser.awaitText("#checks", "5 % of those read");
        assertThat(browser.download("#rejects-download"))
                .contains("'=app-7", "\\u202e")
                .doesNotContain("\u202e");
        browser.screenshots("rejects");
        browser.emulate(390, 2400, "light");
        site.await(() -> assertThat(
                        browser.evaluate(
                                "[...document.querySelectorAll('html, .scroll')].every(part => part.scrollWidth <= part.clientWidth)"))
                .isEqualTo(true));
    }

    /** A real one would be over before the page had asked, so this writes what it reports. */
    private void seeARecount(LocalCluster cluster) {
        for (LocalRedis node : cluster.primaries()) {
            try (var redis = node.connect()) {
                redis.keys(site.name() + ":*:meta")
                        .forEach(meta -> redis.hset(meta, "recount", System.currentTimeMillis() + " 40 counting"));
            }
        }
        browser.awaitText("#recount", "counting: 40 %");
    }

    private void freeze(TallyProcess worker) {
        worker.process().pause();
        browser.awaitText("#verdict", "slow to answer");
        browser.find("#lookup option[value='7d']").click();
        site.await(() ->
                assertThat(browser.find("#answer").getDomAttribute("aria-busy")).isEqualTo("true"));
        worker.process().resume();
        browser.awaitText("#verdict", "Counts are current");
        site.await(() ->
                assertThat(browser.find("#answer").getDomAttribute("aria-busy")).isEqualTo("false"));
    }

    private void restartKafka() {
        site.kafka().kill();
        browser.awaitText("#verdict", "Kafka at");
        site.kafka().restart();
        site.await(() -> {
            String checks = browser.find("#checks").getText();
            if (checks.contains("allow Read")) {
                throw new IllegalStateException("rights are blamed: " + checks);
            }
            assertThat(checks).contains("Counts are current", "509 records rejected");
        });
    }

    private void stopAPrimary(LocalRedis primary) throws IOException {
        primary.kill();
        browser.awaitText("#verdict", "Redis", primary.address());
        browser.awaitText("#subject", "Redis");
        browser.awaitText("#partitions", site.topic() + "-1");
        assertThat(browser.find("#counters").getText()).isEmpty();
        browser.screenshots("primary-down");
    }
}
