package dev.tally.it.redis;

import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.local.LocalRedis;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupRightsIT {
    @AutoClose
    final LocalRedis server = LocalRedis.start();

    @AutoClose
    final Site site = new Site(Shared.kafka(), server.url());

    @Test
    void theDocumentedRightsSufficeForEveryKindOfKey(@TempDir Path place) {
        Rights.grant(server, "backup", site.name());
        Rights.grant(server, "restore", site.name());

        site.call("restore", "src/test/resources/backup-1", "--redis", as("backup"))
                .assertFailure(2, "may not run");
        site.call("restore", "src/test/resources/backup-1", "--redis", as("restore"))
                .assertSuccess();
        site.counts().asMap().forEach(site.expected().asMap()::put);
        site.call("backup", place.toString(), "--redis", as("backup")).assertSuccess();
        site.call("restore", place.toString(), "--overwrite", "--redis", as("restore"))
                .assertSuccess();
        site.assertExact();
    }

    private String as(String user) {
        return "redis://" + Rights.login(user) + server.address();
    }
}
