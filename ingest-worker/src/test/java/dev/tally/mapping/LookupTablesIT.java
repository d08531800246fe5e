package dev.tally.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Shared;
import dev.tally.it.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table maps the ids below its size to an id that is a fixed step higher. */
class LookupTablesIT {
    private static final String DAY = "2024-03-01";

    @AutoClose
    private final Site site = new Site().createTopic(1).set("--shards", "4");

    @TempDir
    Path directory;

    private int rows;
    private int step;

    private void giveTable(int rows, int step) throws IOException {
        this.rows = rows;
        this.step = step;
        Stream<String> lines =
                Stream.concat(Stream.of("old,new"), IntStream.range(0, rows).mapToObj(id -> id + "," + (id + step)));
        Files.write(directory.resolve("merged.csv"), lines.toList());
        Path config = Files.writeString(directory.resolve("tally.yaml"), """
                tables: {merged: merged.csv}
                topics:
                  "*": {entity: {expr: "tables.merged[?record.sku].orValue(record.sku)"}}
                """);
        site.set("--config", config.toString());
    }

    private void send(int... ids) {
        site.sendRecords(IntStream.of(ids)
                .mapToObj(id -> "{\"sku\": \"" + id + "\", \"event\": \"view\", \"time\": \"" + DAY + "\"}")
                .map(json -> new ProducerRecord<byte[], byte[]>(site.topic(), json.getBytes(UTF_8)))
                .toList());
        IntStream.of(ids)
                .forEach(id ->
                        site.expected().add("entity", String.valueOf(id < rows ? id + step : id), "view", DAY, 1));
    }

    @Test
    void aMillionRowsFitASmallHeapAndReachAWorkerThatIsGivenNoMapping() throws IOException {
        giveTable(1_000_000, 7_000_000);
        send(0, 999_999, 1_000_000);
        site.spawn(List.of("-Xmx128m"), "run", "--until-caught-up").await().assertSuccess();
        site.set("--config");
        send(123_456, 5_000_000);
        site.spawn(List.of("-Xmx128m"), "run", "--until-caught-up").await().assertSuccess();

        site.assertExact();
        try (var redis = Shared.redis().connect()) {
            assertThat(redis.keys(site.name() + ":*").stream()
                            .mapToLong(redis::memoryUsage)
                            .sum())
                    .isBetween(1L, 100_000L);
        }
    }

    @Test
    void eachRecordKeepsItsTableThroughVerifyRestoreAndRebuild() throws IOException {
        String place = directory.resolve("place").toString();
        String archive = directory.resolve("archive").toString();
        giveTable(10, 100);
        send(1, 2, 50);
        site.catchUp();
        giveTable(60, 200);
        send(1, 50, 70);
        site.catchUp();
        site.set("--config");
        site.assertExact();
        site.call("verify").assertSuccess();
        site.call("backup", place).assertSuccess();
        send(3);
        site.call("archive", archive, "--until-caught-up").assertSuccess();
        try (Stream<Path> tables = Files.list(Path.of(archive, "tables"))) {
            assertThat(tables).hasSize(2);
        }

        // Under another name, the store has a new and empty topic of tables.
        site.set("--name", site.name() + "-restored");
        site.call("restore", place).assertSuccess();
        site.call("rebuild", archive).assertSuccess();
        send(4);
        site.catchUp();
        site.assertExact();
        site.call("verify").assertSuccess();

        try (Stream<Path> tables = Files.list(Path.of(place, "tables"))) {
            Files.delete(tables.findAny().orElseThrow());
        }
        assertThat(site.call("restore", place, "--check").err()).contains("lacks the lookup table");
    }
}
