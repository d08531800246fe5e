package dev.tally.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Positions;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Topics;
import dev.tally.local.LocalKafka;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;

class KafkaSecurityIT {
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    private static final String TRUST = "ssl.truststore.location=" + Certificate.LOOPBACK.pem();

    @Test
    void theDocumentedAclsAreEachNeededAndTogetherEnough() {
        try (LocalKafka kafka = LocalKafka.startSecure("SASL_SSL", brokerConfig());
                Admin admin = kafka.admin();
                Site site = new Site(kafka, Shared.redis().url()).createTopic(2)) {
            site.set("--shards", "4").set("--kafka", kafka.secureAddress());
            site.send(300);
            site.sendRecords(List.of(new ProducerRecord<>(site.topic(), new byte[] {1})));

            logIn(site, Rights.PASSWORD + "s", TRUST);
            assertRefused(site, "Invalid username or password");
            logIn(site, Rights.PASSWORD, "ssl.protocol=TLSv1.3");
            assertRefused(site, "certificate", "not trusted", "ssl.truststore.location");
            logIn(site, Rights.PASSWORD, TRUST);
            site.set("--kafka", kafka.secureAddress().replace("127.0.0.1", "localhost"));
            assertRefused(site, "certificate", "is for another host", "localhost");
            site.set("--kafka", kafka.secureAddress());

            List<AclBinding> all =
                    Rights.kafka().stream().map(acl -> bind(acl, site)).toList();
            assertThat(all).hasSize(6);
            for (AclBinding missing : all) {
                grantOnly(
                        site,
                        admin,
                        all.stream().filter(acl -> !acl.equals(missing)).toList());
                // Before the worker, which may make the topics.
                assertStatusNames(site, missing);
                assertRefused(site, missing.pattern().name());
            }
            // A right that implies Describe lets the worker start, to be refused at its first dead letter.
            grantOnly(
                    site,
                    admin,
                    all.stream().map(KafkaSecurityIT::readInPlaceOfWrite).toList());
            assertRefused(site, site.name() + ".dead", "Write");
            site.call("status").assertFailure(1, "--operation Write --topic " + site.name() + ".dead");

            grantOnly(site, admin, all);
            assertThat(site.catchUp().err()).doesNotContain(Rights.PASSWORD);
            site.assertExact();
            assertThat(site.deadLetters()).hasSize(1);
            new Positions(site).awaitCommitted(301);
            site.call("offsets").assertSuccess();
            assertThat(site.call("status").assertSuccess().out())
                    .contains("--operation Create --topic " + site.name() + ".store")
                    .doesNotContain("would refuse a worker");
            String debugLog = site.spawn("run", "--until-caught-up", "--log-level", "debug")
                    .await()
                    .assertSuccess()
                    .err();
            assertThat(debugLog).contains("sasl.jaas.config").doesNotContain(Rights.PASSWORD);
        }
    }

    private static Map<String, String> brokerConfig() {
        Map<String, String> config = new HashMap<>();
        config.put("ssl.keystore.location", Certificate.LOOPBACK.keyStore().toString());
        config.put("ssl.keystore.password", Certificate.STORE_PASSWORD);
        config.put("ssl.keystore.type", "PKCS12");
        config.put("sasl.enabled.mechanisms", "PLAIN");
        config.put("listener.name.sasl_ssl.plain.sasl.jaas.config", LOGIN + "user_tally=\"" + Rights.PASSWORD + "\";");
        config.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
        // The test's own clients, on the plain listener.
        config.put("super.users", "User:ANONYMOUS");
        return config;
    }

    private static void logIn(Site site, String password, String trust) {
        site.set(
                "-X",
                "security.protocol=SASL_SSL",
                "sasl.mechanism=PLAIN",
                "sasl.jaas.config=" + LOGIN + "username=\"tally\" password=\"" + password + "\";",
                trust,
                trust.equals(TRUST) ? "ssl.truststore.type=PEM" : "ssl.truststore.type=JKS");
    }

    private static AclBinding bind(Rights.Acl acl, Site site) {
        String name = acl.name().replace("tally", site.name()).replace("events", site.topic());
        return allow(
                new ResourcePattern(ResourceType.fromString(acl.resource()), name, PatternType.LITERAL),
                AclOperation.fromString(acl.operation().toUpperCase(Locale.ROOT)));
    }

    private static AclBinding readInPlaceOfWrite(AclBinding acl) {
        return acl.entry().operation() == AclOperation.WRITE ? allow(acl.pattern(), AclOperation.READ) : acl;
    }

    private static AclBinding allow(ResourcePattern resource, AclOperation operation) {
        return new AclBinding(resource, new AccessControlEntry("User:tally", "*", operation, AclPermissionType.ALLOW));
    }

    private static void grantOnly(Site site, Admin admin, List<AclBinding> acls) {
        Topics.get(admin.deleteAcls(List.of(AclBindingFilter.ANY)).all());
        Topics.get(admin.createAcls(acls).all());
        site.await(() -> assertThat(
                        Topics.get(admin.describeAcls(AclBindingFilter.ANY).values()))
                .containsExactlyInAnyOrderElementsOf(acls));
    }

    private static void assertStatusNames(Site site, AclBinding missing) {
        String acl = "--operation %s --%s %s"
                .formatted(
                        missing.entry().operation(),
                        missing.pattern().resourceType(),
                        missing.pattern().name());
        assertThat(site.call("status").err()).containsIgnoringCase(acl);
    }

    private static void assertRefused(Site site, String... words) {
        String log =
                site.call("run", "--until-caught-up").assertFailure(2, words).err();
        assertThat(log).doesNotContain(Rights.PASSWORD);
    }
}
