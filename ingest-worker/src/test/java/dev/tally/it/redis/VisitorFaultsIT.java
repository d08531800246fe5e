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
        String[] more = Stream.concat(Stream.of(Rights.forVisitors(user)), Stream.of("+cluster|slots"))
                .toArray(String[]::new);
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
    void aWorkerWithoutTheRightsWritesNothingAndNoIdReachesTheAof() throws IOException {
        Path data = Files.createDirectory(directory.resolve("redis"));
        LocalRedis server = useServer("--dir", data.toString(), "--appendfsync", "always");
        Visitors.configure(site, directory, "{uniques: true}");
        expected.send(site, 300);
        Rights.grant(server, "worker", site.name());
        site.call("run", "--until-caught-up", "--redis", "redis://" + Rights.login("worker") + server.address())
                .assertFailure(2, "PFADD, ZMSCORE");
        assertThat(keys(server, "live:*")).isEmpty();

        site.catchUp();
        expected.assertHeldBy(List.of(server), site.name());
        StringBuilder written = new StringBuilder();
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                written.append(Files.readString(file, ISO_8859_1));
            }
        }
        assertThat(written).contains("PFADD").doesNotContain("visitor-");
    }

    @Test
    void verifyFindsWrongSketchesAndALostOneIsRecountedOrRebuilt() {
        LocalRedis server = useServer();
        Visitors.configure(site, directory, "{uniques: true}");
        expected.send(site, 500);
        site.catchUp();
        List<byte[]> sketches = List.copyOf(on(server, redis -> redis.keys("*:uv:*:0:0?entity*".getBytes(UTF_8))));
        on(server, redis -> redis.pfadd(sketches.get(0), "stranger".getBytes(UTF_8)));
        on(server, redis -> redis.del(sketches.get(1)));
        byte[] index = new String(sketches.get(2), ISO_8859_1)
                .replaceFirst("(?s)(:0):0.*", "$1")
                .getBytes(ISO_8859_1);
        byte[] member = new String(sketches.get(2), ISO_8859_1)
                .substring(index.length + 1)
                .getBytes(ISO_8859_1);
        on(server, redis -> redis.zrem(index, member));

        Result verified = site.call("verify", "--format", "jsonl").assertFailure(1, "3 sketches of visitors differ");
        assertThat(verified.rows())
                .hasSize(3)
                .allMatch(row -> row.get("entity").asText().equals("0")
                        && row.get("measure").asText().equals("visitors"));
        site.call("query", "0", "--visitors").assertFailure(1, "has lost a sketch");
        site.call("backup", directory.toString()).assertFailure(1, "has lost a sketch");

        on(server, redis -> redis.del(sketches.get(2)));
        // The first run's patrol notices the loss, at the latest as it ends, so the second has recounted the shard.
        assertThat(site.catchUp().err() + site.catchUp().err()).contains("recount");
        site.assertExact();
        expected.assertHeldBy(List.of(server), site.name());

        site.call("archive", directory.toString(), "--until-caught-up").assertSuccess();
        Archives.trim(site, site.topic());
        on(server, redis -> redis.flushAll());
        site.call("rebuild", directory.toString()).assertSuccess();
        expected.assertHeldBy(List.of(server), site.name());
    }

    @Test
    void shardsThatAreMadeAgainRegainTheirFormatAndRemoveWhatTheyLeft() {
        LocalRedis server = useServer();
        site.set("--shards", "2");
        Visitors.configure(site, directory, "{uniques: true}");
        expected.send(site, 100);
        site.catchUp();
        List<String> metas = List.copyOf(on(server, redis -> redis.keys("*:meta")));
        String commands = on(server, redis -> redis.info("commandstats"));
        assertThat(commands).doesNotContain("cmdstat_scan");

        for (List<String> lost : List.of(metas.subList(0, 1), metas)) {
            for (String meta : lost) {
                // As of a month that the log no longer holds, so that no recount comes across it.
                on(server, redis -> redis.pfadd(meta.replace("meta", "uv:202001:1:old"), "visitor"));
                on(server, redis -> redis.del(meta));
            }
            site.catchUp();
            assertThat(keys(server, "uv:2020*")).isEmpty();
            expected.assertHeldBy(List.of(server), site.name());
            assertThat(metas)
                    .map(meta -> on(server, redis -> redis.hget(meta, "layout")))
                    .containsOnly("2 2 Z day");
        }
    }
}
