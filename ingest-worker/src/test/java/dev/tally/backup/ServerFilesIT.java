package dev.tally.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Counts;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.TallyProcess;
import dev.tally.local.ChildProcess;
import dev.tally.local.LocalRedis;
import dev.tally.place.Place;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class ServerFilesIT {
    @AutoClose
    final LocalRedis server = LocalRedis.start("--auto-aof-rewrite-percentage", "150");

    @AutoClose
    final Site site =
            new Site(Shared.kafka(), server.url()).set("--shards", "8").createTopic(2);

    @TempDir
    Path directory;

    @Test
    void theRdbAndTheAofEachRestoreAServerByTheDocumentedSteps() throws IOException {
        site.send(2_000);
        site.catchUp();
        Counts shipped = site.counts();
        Path copy = ship();
        try (Jedis redis = server.connect()) {
            assertThat(redis.configGet("auto-aof-rewrite-percentage")).containsValue("150");
        }

        for (String heading : List.of("From the AOF", "From the RDB")) {
            try (LocalRedis fresh = LocalRedis.start()) {
                fresh.kill();
                run(Map.of("copy", copy.toString(), "dir", fresh.directory().toString()), "sh", "-ec", steps(heading));
                fresh.restart();
                fresh.await("has loaded", redis -> redis.dbSize() >= 0);
                // Workers would also recount an empty server, which would prove nothing.
                site.set("--redis", fresh.url()).counts().assertEqualTo(shipped);
                site.send(500);
                site.catchUp();
                site.assertExact();
            }
        }
    }

    /** Ships to S3, in place of an older copy, and fetches the file again. */
    private Path ship() throws IOException {
        String url = site.placeIn(Shared.s3());
        Map<String, String> environment = new HashMap<>(Shared.s3().environment());
        try (Place place = Place.open(url, environment)) {
            place.write("redis/20200101T000000.000Z-one.tar.gz", out -> out.write(1));
            environment.putAll(Map.of(
                    "TALLY_JAR", TallyProcess.JAR.toString(),
                    "JAVA_HOME", System.getProperty("java.home"),
                    "JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1",
                    "LABEL", "one",
                    "KEEP", "1"));
            run(environment, "../scripts/ship-redis", url, "-h", "127.0.0.1", "-p", "" + server.port());
            assertThat(place.list("")).hasSize(1);
            try (InputStream in = place.read(place.list("").get(0).name())) {
                Files.copy(in, directory.resolve("copy.tar.gz"));
            }
        }
        return directory.resolve("copy.tar.gz");
    }

    private static String steps(String heading) throws IOException {
        String page = Files.readString(Path.of("../docs/guide/backup.md"));
        assertThat(page).contains("### " + heading);
        int start = page.indexOf("```sh\n", page.indexOf("### " + heading)) + "```sh\n".length();
        return page.substring(start, page.indexOf("```", start));
    }

    private void run(Map<String, String> environment, String... command) {
        Path log = directory.resolve("log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        int exit = ChildProcess.start(builder).awaitExit(Duration.ofMinutes(2));
        assertThat(exit).as(ChildProcess.read(log)).isZero();
    }
}
