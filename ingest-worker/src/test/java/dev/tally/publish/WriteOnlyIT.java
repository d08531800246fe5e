package dev.tally.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Topics;
import dev.tally.local.LocalKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WriteOnlyIT {
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    @Test
    void aSenderThatMayNotReadTheTopicStillSendsAFileOnce(@TempDir Path directory) throws IOException {
        Map<String, String> config = Map.of(
                "sasl.enabled.mechanisms", "PLAIN",
                "listener.name.sasl_plaintext.plain.sasl.jaas.config", LOGIN + "user_sender=\"word\";",
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users", "User:ANONYMOUS");
        try (LocalKafka kafka = LocalKafka.startSecure("SASL_PLAINTEXT", config);
                Admin admin = kafka.admin();
                Site site = new Site(kafka, Shared.redis().url())
                        .set("--shards", "4")
                        .createTopic(2)) {
            List<AclBinding> rights = List.of(
                    allow(ResourceType.TOPIC, site.topic(), AclOperation.WRITE),
                    allow(ResourceType.TOPIC, site.name() + ".published", AclOperation.ALL),
                    allow(ResourceType.TRANSACTIONAL_ID, site.name() + ".published", AclOperation.WRITE));
            Topics.get(admin.createAcls(rights).all());
            site.await(() -> assertThat(
                            Topics.get(admin.describeAcls(AclBindingFilter.ANY).values()))
                    .hasSize(3));
            String file = Files.writeString(directory.resolve("events.csv"), "entity,event,time\n1,view,2026-03-04\n")
                    .toString();

            site.set("--kafka", kafka.secureAddress())
                    .set(
                            "-X",
                            "security.protocol=SASL_PLAINTEXT",
                            "sasl.mechanism=PLAIN",
                            "sasl.jaas.config=" + LOGIN + "username=\"sender\" password=\"word\";");
            site.call("publish", file).assertSuccess();
            assertThat(site.call("publish", file).assertSuccess().err()).contains("already published");

            site.set("--kafka", kafka.address()).set("-X").catchUp();
            site.expected().add("entity", "1", "view", "2026-03-04", 1);
            site.assertExact();
        }
    }

    private static AclBinding allow(ResourceType type, String prefix, AclOperation operation) {
        return new AclBinding(
                new ResourcePattern(type, prefix, PatternType.PREFIXED),
                new AccessControlEntry("User:sender", "*", operation, AclPermissionType.ALLOW));
    }
}
