package dev.tally.it.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tally.archive.Archives;
import dev.tally.it.Result;
import dev.tally.it.SampleFiles;
import dev.tally.it.Visitors;
import dev.tally.local.LocalCluster;
import dev.tally.local.LocalRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VisitorFaultsIT extends RedisFixture {
    private final Visitors expected = new Visitors();

    @TempDir
    Path directory;

    @Test
    void aWikisUsersAreEstimatedAndMovedFromAClusterToTwoServersWithTheDocumentedRights(@TempDir Path inputs) {
        List<SampleFiles.Edit> edits = SampleFiles.edits();
        String file = SampleFiles.writeJsonLines(inputs.resolve("edits.jsonl.gz"), edits)
                .toString();
        LocalCluster cluster = own(LocalCluster.start(3, 0));
        Visitors.configure(
                site, directory, "{kind: page, entity: page, event: {const: edit}, visitor: user, uniques: true}");
        site.call("publish", file).assertSuccess();
        as("worker", cluster.nodes(), 1);
        site.catchUp();
        assertThat(site.call("verify").assertSuccess().err()).contains("So is every sketch");
        as("reader", cluster.nodes(), 1);
        long users = users();
        assertThat(users)
                .isCloseTo(edits.stream().map(SampleFiles.Edit::user).distinct().count(), withinPercentage(2));

        as("backup", cluster.nodes(), 1);
        site.call("backup", directory.toString()).assertSuccess();
        List<LocalRedis> servers = useServers(2);
        as("restore", servers, 2);
        site.call("restore", directory.toString()).assertSuccess();
        site.call("restore", directory.toString(), "--overwrite").assertSuccess();
        as("worker", servers, 2);
        assertThat(users()).isEqualTo(users);
        site.call("verify").assertSuccess();
    }

    private void as(String user, List<LocalRedis> servers, int listed) {
        String[] more = {"+cluster|slots"};
        servers.forEach(server -> Rights.grant(server, user, site.name(), more));
        site.set(
                "--redis",
                servers.stream()
                        .limit(listed)
                        .map(server -> "redis://" + Rights.login(user) + server.address())
                        .toArray(String[]::new));
    }

    private long users() {
        return site.call("query", "--all", "--visitors", "--format", "jsonl")
                .assertSuccess()
                .rows()
                .get(0)
                .get("estimatedVisitors")
                .asLong();
    }

    @Test
    void noIdReachesTheAof() throws IOException {
        Path data = Files.createDirectory(directory.resolve("redis"));
        LocalRedis server = useServer("--dir", data.toString(), "--appendfsync", "always");
        Visitors.configure(site, directory, "{uniques: true}");
        expected.send(site, 300);
        site.catchUp();
        expected.assertHeldBy(List.of(server), site.name());
        StringBuilder written = new StringBuilder();
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                written.append(Files.readString(file, ISO_8859_1));
            }
        }
        assertThat(written).contains("ZADD").doesNotContain("visitor-");
    }

    @Test
    void verifyFindsWrongSketchesAndALostOneIsRecountedOrRebuilt() {
        LocalRedis server = useServer();
        Visitors.configure(site, directory, "{uniques: true}");
        expected.send(site, 500);
        site.catchUp();
        String log = keys(server, "visits:*").stream().findFirst().orElseThrow();
        byte[] stranger = "s:\u0081entity\tstranger\u00ff\0\0\1\u00ff".getBytes(ISO_8859_1);
        on(server, redis -> redis.zadd(log.getBytes(UTF_8), 0, stranger));

        Result verified = site.call("verify", "--format", "jsonl").assertFailure(1, "of visitors differ");
        assertThat(verified.rows())
                .isNotEmpty()
                .allMatch(row -> row.get("event").asText().equals("stranger")
                        && row.get("measure").asText().equals("visitors"));

        on(server, redis -> redis.del(log));
        site.call("query", "--all", "--visitors").assertFailure(1, "damaged");
        assertThat(site.catchUp().err()).contains("recount");
        site.assertExact();
        expected.assertHeldBy(List.of(server), site.name());

        site.call("archive", directory.toString(), "--until-caught-up").assertSuccess();
        Archives.trim(site, site.topic());
        on(server, redis -> redis.flushAll());
        site.call("rebuild", directory.toString()).assertSuccess();
        expected.assertHeldBy(List.of(server), site.name());
    }
}
