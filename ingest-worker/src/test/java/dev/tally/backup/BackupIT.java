package dev.tally.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.http.Client;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.local.LocalCluster;
import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import dev.tally.place.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class BackupIT {
    @AutoClose
    final Site site = new Site().set("--shards", "8").createTopic(2);

    @TempDir
    Path directory;

    @Test
    void movesAStoreThroughS3ToAClusterAndOnToTwoServers() {
        String place = site.placeIn(Shared.s3());
        site.inZone("Asia/Kolkata").send(3_000);
        site.catchUp();
        site.call("backup", place).assertSuccess();
        site.set("--zone").set("--shards");

        try (LocalCluster cluster =
                LocalCluster.start(2, 0, "--rename-command", "BGSAVE", "", "--rename-command", "RESTORE", "")) {
            site.set("--redis", cluster.url()).call("restore", place).assertSuccess();
            site.assertExact();
            site.send(500);
            site.catchUp();
            site.call("backup", place).assertSuccess();
        }
        try (LocalRedis other = LocalRedis.start("--rename-command", "CONFIG", "")) {
            site.set("--redis", other.url(), Shared.redis().url());
            site.call("restore", place).assertFailure(2, "--overwrite");
            site.call("restore", place, "--overwrite").assertSuccess();
            assertThat(keys("*:meta")).hasSize(4);
            site.send(500);
            site.catchUp();
            site.assertExact();
            site.call("backup", place).assertSuccess();
        }
    }

    @Test
    void backsUpAndRestoresBesideAWorkerUnderLoad() {
        site.start("run");
        site.send(500);
        site.awaitExact();
        try (var load = site.startLoad(1_000)) {
            for (int round = 0; round < 3; round++) {
                backUp();
                site.send(500);
                site.call("restore", directory.toString(), "--overwrite").assertSuccess();
                site.send(500);
            }
        }
        site.awaitExact();
    }

    @Test
    void refusesADamagedBackupBeforeWriting() throws IOException {
        fill();
        backUp();
        backUp();
        deleteStore();
        List<String> ids = repository().ids();
        Path data = directory.resolve(repository().dataFile(ids.get(1)));
        byte[] good = Files.readAllBytes(data);

        Files.write(data, Arrays.copyOf(good, good.length - 1));
        site.call("restore", directory.toString()).assertFailure(1, "shard 7 is cut short", ids.get(0));
        good[good.length - 20] ^= 1;
        Files.write(data, good);
        site.call("restore", directory.toString()).assertFailure(1, "shard 7 fails its checksum");
        Files.writeString(directory.resolve(repository().manifestFile(ids.get(1))), "{\"format\": 1}");
        site.call("restore", directory.toString(), "--check").assertFailure(1, "manifest");
        site.call("restore", directory.toString(), "--id", ids.get(0), "--zone", "Europe/Paris")
                .assertFailure(2, "zone UTC");
        assertThat(keys("*")).isEmpty();

        site.call("restore", directory.toString(), "--id", ids.get(0)).assertSuccess();
        site.assertExact();
        site.call("restore", directory.toString(), "--id", ids.get(0)).assertFailure(2, "--overwrite");
    }

    @Test
    void prunesButNeverForAnEmptiedStore() throws IOException {
        fill();
        backUp();
        Path abandoned = Files.createFile(directory.resolve(repository().dataFile("20200101T000000.000Z")));
        Path foreign = Files.createFile(abandoned.resolveSibling("notes.json"));
        backUp("--keep", "2");
        String second = repository().ids().get(1);
        backUp("--keep", "2");
        List<String> kept = repository().ids();
        assertThat(kept).hasSize(2).startsWith(second).isEqualTo(repository().startedIds());
        assertThat(foreign).exists();

        deleteStore();
        site.call("backup", directory.toString()).assertFailure(1, "holds no store");
        site.set("--topic", site.topic() + "-quiet").createTopic(1).catchUp();
        site.call("backup", directory.toString(), "--keep", "1").assertFailure(1, "counted less");
        assertThat(repository().startedIds()).isEqualTo(kept);
        backUp("--keep", "1", "--even-if-behind");
        assertThat(repository().ids()).hasSize(1).doesNotContainAnyElementsOf(kept);
    }

    @Test
    void aRestartedScheduleWaitsOutItsInterval() {
        fill();
        for (String words : List.of("Backed up", "is due in")) {
            Tally schedule = site.start("backup", directory.toString(), "--every", "12h");
            schedule.awaitLog(words);
            schedule.stop().assertSuccess();
        }
        assertThat(repository().ids()).hasSize(1);
    }

    @Test
    void statusAndMetricsTellTheNewestBackupsAge() {
        site.set("--topic", site.topic() + "-week");
        site.kafka().createTopic(site.topic(), 1, Map.of("retention.ms", "604800000"));
        fill();
        assertThat(site.call("status", "--checks").out()).contains("has no backup");
        int port = Ports.free();
        site.start("run", "--http", "127.0.0.1:" + port, "--drain", "0").awaitLog("Serving");
        Client worker = new Client(port);
        site.await(() -> assertThat(worker.get("/metrics").body())
                .containsPattern("tally_backup_age_seconds\\S+ \\+Inf")
                .containsPattern("tally_topic_retention_seconds\\S+ [1-9]"));
        backUp();
        site.await(() -> assertThat(worker.get("/metrics").body()).containsPattern("tally_backup_age_seconds\\S+ \\d"));
        assertThat(site.call("status", "--checks").out()).contains("The newest backup is");
    }

    private void fill() {
        site.send(500);
        site.catchUp();
    }

    private void backUp(String... options) {
        List<String> args = new ArrayList<>(List.of("backup", directory.toString()));
        args.addAll(List.of(options));
        site.call(args.toArray(String[]::new)).assertSuccess();
    }

    private BackupRepository repository() {
        return new BackupRepository(Place.open(directory.toString(), Map.of()), site.name());
    }

    private Set<String> keys(String pattern) {
        try (Jedis redis = Shared.redis().connect()) {
            return redis.keys(site.name() + ":" + pattern);
        }
    }

    private void deleteStore() {
        try (Jedis redis = Shared.redis().connect()) {
            redis.del(keys("*").toArray(String[]::new));
        }
    }
}
