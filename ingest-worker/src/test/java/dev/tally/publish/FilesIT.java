package dev.tally.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A file either counts exactly, or is refused by preview and publish alike. */
class FilesIT {
    private static final String DAY = "2024-03-01";

    @AutoClose
    private final Site site = new Site().set("--shards", "4");

    @TempDir
    private Path directory;

    private String file(String name, String content) throws IOException {
        return Files.writeString(directory.resolve(name), content).toString();
    }

    private void assertRefused(String file, int exit, String... words) {
        site.call("publish", file).assertFailure(exit, words);
        site.call("preview", file).assertFailure(exit, words);
    }

    private void assertOneViewEach(String... entities) {
        List.of(entities).forEach(entity -> site.expected().add("entity", entity, "view", DAY, 1));
        site.catchUp();
        site.assertExact();
    }

    @Test
    void aStrayQuoteSwallowsNoRow() throws IOException {
        String closed =
                "entity,event,time,name\n1,view,%s,\"Hose\n2,view,%<s,Tap\n3,view,%<s,Pipe 3/4\"\n".formatted(DAY);
        String tsv = file("closed.tsv", closed.replace(',', '\t'));
        assertRefused(tsv, 1, "line 2", "--quotes text");
        assertRefused(file("closed.csv", closed), 1, "line 2", "--quotes text");

        site.call("publish", tsv, "--quotes", "text").assertSuccess();
        String word = "entity\tevent\ttime\tname\n4\tview\t%s\t\"Eco\" tap\n5\tview\t%<s\t\"Hose\n".formatted(DAY);
        site.call("publish", file("word.tsv", word)).assertSuccess();
        assertOneViewEach("1", "2", "3", "4", "5");
    }

    @Test
    void aHistoryDoesNotCountTodayWhateverItsTimeIsCalled() throws IOException {
        String csv = file("year.csv", "entity,event,registrert\n1,view," + DAY + " 08:15\n");
        assertRefused(csv, 2, "line 2", "time: registrert");
        assertRefused(
                file("year.jsonl", "{\"entity\": 1, \"event\": \"view\", \"log\": {\"at\": 1709283600000}}"),
                2,
                "time: log.at");

        site.set("--config", file("tally.yaml", "topics: {'*': {time: registrert}}"));
        site.call("publish", csv).assertSuccess();
        assertOneViewEach("1");
    }

    @Test
    void aDateCountsInTheOrderThatItsColumnShows() throws IOException {
        site.call("publish", file("days.csv", "entity,event,time\n1,view,01/03/2024\n2,view,14/03/2024\n"))
                .assertSuccess();

        site.expected().add("entity", "2", "view", "2024-03-14", 1);
        assertOneViewEach("1");
    }

    @Test
    void jsonCountsInAnyLayout() throws IOException {
        String pretty = "{\n  \"entity\": %d,\n  \"event\": \"view\",\n  \"time\": \"" + DAY + "\"\n}\n";
        String array = file("array.json", "[" + pretty.formatted(1) + "," + pretty.formatted(2) + "]");
        site.call("publish", array).assertSuccess();
        site.call("publish", file("objects.json", pretty.formatted(3) + pretty.formatted(4)))
                .assertSuccess();

        String compact = (pretty.formatted(1) + pretty.formatted(2))
                .replaceAll("\\s", "")
                .replace("}", "}\n");
        assertThat(site.call("publish", file("same.jsonl", compact))
                        .assertSuccess()
                        .err())
                .contains("already published");
        assertOneViewEach("1", "2", "3", "4");
    }

    @Test
    void anAvroEntityMustBeUtf8WhileOtherBytesNeedNot() throws IOException {
        Schema schema = new Schema.Parser().parse("""
                {"type": "record", "name": "R", "fields": [{"name": "id", "type": "bytes"},
                  {"name": "entity", "type": "bytes"}, {"name": "event", "type": "string"},
                  {"name": "time", "type": "string"}]}""");
        Path file = directory.resolve("events.avro");
        List<byte[]> entities = List.of("é".getBytes(UTF_8), new byte[] {(byte) 0xE9, 'x'}, "7".getBytes(UTF_8));
        try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(schema))) {
            writer.create(schema, file.toFile());
            for (byte[] entity : entities) {
                writer.append(new GenericRecordBuilder(schema)
                        .set("id", ByteBuffer.wrap(new byte[] {(byte) 0xFF, entity[0]}))
                        .set("entity", ByteBuffer.wrap(entity))
                        .set("event", "view")
                        .set("time", DAY)
                        .build());
            }
        }

        assertThat(site.call("publish", file.toString())
                        .assertFailure(1, "1 of 3")
                        .err())
                .containsPattern("record 2: the entity .* is not UTF-8");
        site.call("publish", file.toString(), "--skip-bad").assertSuccess();
        assertOneViewEach("é", "7");
    }

    @Test
    void aMisspeltFilterColumnDoesNotLetRobotsCount() throws IOException {
        site.set("--config", file("tally.yaml", "topics: {'*': {where: {robot: {not: true}}}}"));
        String rows = "\n1,view,%s,true\n2,view,%<s,false\n".formatted(DAY);

        assertRefused(file("misspelt.csv", "entity,event,time,robbot" + rows), 2, "robbot", "--allow-missing-columns");
        site.call("publish", file("mended.csv", "entity,event,time,robot" + rows))
                .assertSuccess();
        assertOneViewEach("2");
    }

    @Test
    void anExportThatRepeatsTheEndOfTheLastIsRefused() throws IOException {
        String rows = "entity,event,time\n" + ("%d,view," + DAY + "\n").repeat(5);
        site.call("publish", file("first.csv", rows.formatted(1, 2, 3, 4, 5))).assertSuccess();

        site.call("publish", file("next.csv", rows.formatted(4, 5, 6, 7, 8))).assertFailure(1, "repeats records");
        assertOneViewEach("1", "2", "3", "4", "5");
    }

    @Test
    void anIdOutsideTheStoresRangesIsNeitherPublishedNorReplayed() throws IOException {
        String ranges = file(
                "tally.yaml",
                "ranges: [{from: 1, to: 99, redis: '%s'}]"
                        .formatted(Shared.redis().url()));
        site.set("--redis").set("--config", ranges).createTopic(1).createReplayTopic();
        site.sendRecords(List.of(site.record(0, Event.of("100", "view").withTime(Instant.now()))));
        site.catchUp();
        String csv = file("events.csv", "entity,event,time\n1,view,%s\n100,view,%<s\n".formatted(DAY));

        assertOutOfRange(csv);
        // Without the table, the store's own ranges count.
        site.set("--config").set("--redis", Shared.redis().url());
        assertOutOfRange(csv);

        site.set("--redis").set("--config", ranges);
        site.call("publish", csv, "--skip-bad").assertSuccess();
        assertOneViewEach("1");
        assertThat(site.deadLetters()).hasSize(1);
    }

    private void assertOutOfRange(String csv) {
        assertThat(site.call("publish", csv).assertFailure(1, "1 of 2").err())
                .contains("line 3: the id 100 lies in none of the ranges");
        assertThat(site.call("preview", csv).assertSuccess().out()).contains("out-of-range");
        assertThat(site.call("dead-letters", "replay", "--format", "csv")
                        .assertSuccess()
                        .out())
                .contains("0,1");
    }
}
