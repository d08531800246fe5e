package dev.tally.it.services;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.decode.FakeRegistry;
import dev.tally.it.Site;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class RegistryStatusIT {
    @Test
    void statusTriesTheRegistrysLogin() throws IOException {
        try (FakeRegistry registry = new FakeRegistry();
                Site site = new Site().createTopic(1).set("--shards", "2")) {
            site.set("--registry", "http://" + registry.address()).catchUp();
            assertThat(site.call("status", "--checks", "--format", "csv")
                            .assertSuccess()
                            .out())
                    .contains("registry,ok", "kafka-rights,ok", "redis-rights,ok");

            registry.failWith(401);
            site.call("status").assertFailure(1, "answers 401", "--registry-token");
        }
    }
}
