package dev.tally.publish.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.tally.decode.topic.Decoders;
import dev.tally.it.Result;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.RulesReader;
import dev.tally.mapping.WireFormat;
import dev.tally.publish.Previews;
import dev.tally.publish.upload.FileCheck;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventFileTest {
    private static final List<String> COUNTED = List.of("entity 007 view 2024-03-01 2", "entity a,é call 2024-03-02 1");
    private static final String FIRST =
            "{\"entity\": \"007\", \"event\": \"view\", \"time\": \"2024-03-01\", \"count\": 2}";
    private static final String SECOND = "{\"entity\": \"a,é\", \"event\": \"call\", \"time\": \"2024-03-02\"}";
    private static final String CSV = "entity,event,time,count\n007,view,2024-03-01,2\n\"a,é\",call,2024-03-02,\n";

    @TempDir
    private Path directory;

    private Path file(byte[] content) throws IOException {
        return Files.write(directory.resolve("events"), content);
    }

    private List<String> preview(byte[] content) throws IOException {
        return Previews.lines("--zone", "UTC", file(content));
    }

    private Result call(byte[] content) throws IOException {
        return Previews.call("--zone", "UTC", file(content));
    }

    @Test
    void namesTheMappedColumnsThatAreMissingIfOthersLieUnread() throws IOException {
        Path config = Files.writeString(directory.resolve("tally.yaml"), """
                zone: UTC
                topics:
                  clicks:
                    visitor: user
                    uniques: true
                    split: {device: [mobile]}
                    where: {robot: {not: true}}
                    counters: [{kind: listing, entity: [ad, listing]}, {kind: agency, entity: agencyId}]
                """);

        Path misspelt = file("listing,event,Agent ID,usr,devise,bot\n1,view,7,u,mobile,false\n".getBytes(UTF_8));
        Previews.call("--config", config, misspelt).assertFailure(2, "robot", "bot", "--allow-missing-columns");
        assertThat(Previews.call("--config", config, "--allow-missing-columns", misspelt)
                        .assertSuccess()
                        .err())
                .contains("has no column for the mapping's user, device, robot, agencyId;"
                        + " it has these that nothing reads: Agent ID, usr, devise, bot");
        assertThat(messages(config, "listing,event,Agency ID,User,Device,Robot,Note\n1,view,7,u,mobile,false,x\n"))
                .doesNotContain("no column");
        assertThat(messages(config, "listing,event\n1,view\n")).doesNotContain("no column");
    }

    @Test
    void aCsvIsKnownAgainUnderAMappingThatReadsMoreOfIt() throws IOException {
        Path csv = file("entity,event,time,Device\n1,view,2024-03-01,mobile\n2,view,2024-03-01,\n".getBytes(UTF_8));
        Path other = Files.writeString(
                directory.resolve("other"), "entity,event,time,Device\n1,view,2024-03-02,mobile\n2,view,2024-03-02,\n");
        FileCheck sent = check(csv, "{kind: listing}");
        FileCheck split = check(csv, "{kind: listing, split: {device: [mobile]}}");

        assertThat(split.fingerprint().overlaps(sent.fingerprint())).isTrue();
        assertThat(check(other, "{kind: listing}").fingerprint().overlaps(sent.fingerprint()))
                .isFalse();
    }

    private static FileCheck check(Path csv, String rules) throws IOException {
        Mapping mapping = new Mapping(
                RulesReader.read(new YAMLMapper().readTree("events: " + rules), "topics", Assertions::fail),
                WireFormat.AUTO,
                List.of(),
                false,
                0);
        try (EventFile file = new EventFile(csv.toString(), InputStream.nullInputStream())) {
            return FileCheck.of(
                    file,
                    "events",
                    mapping.rules("events"),
                    new Decoders(null).create(mapping, ZoneOffset.UTC),
                    Long.MAX_VALUE,
                    () -> {});
        }
    }

    private String messages(Path config, String csv) throws IOException {
        return Previews.call("--config", config, file(csv.getBytes(UTF_8)))
                .assertSuccess()
                .err();
    }

    private static byte[] gzip(byte[] content) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(content);
        }
        return bytes.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                FIRST + "\n" + SECOND + "\n",
                "\uFEFF\r\n" + FIRST + "\r\n \t\r\n" + SECOND,
                FIRST + "\r" + SECOND + "\r",
                "[" + FIRST + "," + SECOND + "]",
                "\uFEFF [\r\n  " + FIRST + ",\r\n  // the last\r\n  " + SECOND + ",\r\n]\r\n",
                "[" + FIRST + "]\n[]\n[" + SECOND + "]\n",
                FIRST + SECOND,
                "{\n \"entity\": \"007\",\n \"event\": \"view\",\n \"time\": \"2024-03-01\", \"count\": 2\n}\n"
                        + SECOND,
                CSV,
                "\uFEFFEntity;EVENT; Time ;Count\r\n\r\n007;view;2024-03-01;2\r\n;;;\r\na,é;call;2024-03-02;",
                "sep=;\nEvents of March\n\nentity;event;time;count;\n007;view;2024-03-01;2.0\na,é;call;2024-03-02;;\n",
                "note\tentity\tevent\ttime\tcount\n\"two\nlines\"\t007\tview\t2024-03-01\t2\n\ta,é\tcall\t2024-03-02\t\n",
                "entity, event, time, count\n007, view, 2024-03-01, 2\nEntity, Event, time, count\n\"a,é\", \"call\", 2024-03-02, 1\n"
            })
    void aFileAsPeopleSaveItCountsLikeACleanOne(String content) throws IOException {
        assertThat(preview(content.getBytes(UTF_8))).isEqualTo(COUNTED);
        assertThat(preview(gzip(content.getBytes(UTF_8)))).isEqualTo(COUNTED);
    }

    @Test
    void badLinesAreNamedByTheirNumberInTheFile() throws IOException {
        assertThat(preview(("oops\r\n\r\n" + FIRST + "\r\n{").getBytes(UTF_8)))
                .containsExactly("line 1 rejected", COUNTED.get(0), "line 4 rejected");
        assertThat(preview("entity,event,note\n\n1,,\"a\nb\"\n1,view,a,b\n1,vi".getBytes(UTF_8)))
                .containsExactly("line 3 rejected", "line 5 rejected", "line 6 rejected");
    }

    @Test
    void aSpreadsheetsErrorIsNoEntityOrEvent() throws IOException {
        String rows = "#REF!,view,2024-03-01,\n1,#N/A,2024-03-01,\n#1,view,2024-03-01,#N/A\n";

        assertThat(preview(("entity,event,time,note\n" + rows).getBytes(UTF_8)))
                .containsExactly("line 2 rejected", "line 3 rejected", "entity #1 view 2024-03-01 1");
    }

    @Test
    void columnsStandForNestedPathsToo() throws IOException {
        Path config = Files.writeString(
                directory.resolve("tally.yaml"),
                "topics: {t: {entity: listing.agencyId, time: seenAt, where: {isRobot: false}}}");
        Path csv = file("Listing.Agency ID,event,seen_at,is robot\n7,view,2024-03-01,FALSE\n8,view,2024-03-01,TRUE"
                .getBytes(UTF_8));

        assertThat(Previews.lines("--zone", "UTC", "--config", config, csv))
                .containsExactly("entity 7 view 2024-03-01 1", "line 3 filtered");
    }

    @Test
    void aFileThatCannotBeReadGetsItsCauseNamed() throws IOException {
        call(CSV.getBytes(ISO_8859_1)).assertFailure(1, "not UTF-8");
        call(CSV.getBytes(UTF_16)).assertFailure(1, "not UTF-8");
        call(Arrays.copyOf(gzip(CSV.getBytes(UTF_8)), 40)).assertFailure(1, "cut off");
        call(("[" + FIRST + ",\n" + SECOND).getBytes(UTF_8)).assertFailure(1, "cut off in line 2, after record 2");
        call(("[" + FIRST + "\n" + SECOND + "]").getBytes(UTF_8)).assertFailure(1, "damaged in line 2", "comma");
        call(("[" + SECOND + "]").getBytes(ISO_8859_1)).assertFailure(1, "not UTF-8");
        call("entity,event,note\n1,view,a\nnote,event,entity\nb,view,2\n".getBytes(UTF_8))
                .assertFailure(1, "headers", "line 3");
        call("entity,event\n1,view\nentity,event,count\n2,view,5\n".getBytes(UTF_8))
                .assertFailure(1, "headers", "line 1");
        call("a,b\n1,2\n".getBytes(UTF_8)).assertFailure(1, "entity, event");
        call("entity,event,Event ,EVENT,event\n".getBytes(UTF_8)).assertFailure(1, "4 columns named event");
        call("entity,event\n1,\"view\n2,view\n".getBytes(UTF_8)).assertFailure(1, "line 2", "quote");
    }

    private static byte[] container(String codec) throws IOException {
        Schema schema = new Schema.Parser().parse("""
                {"type": "record", "name": "R", "fields": [
                  {"name": "entity", "type": {"type": "array", "items": "string"}},
                  {"name": "event", "type": {"type": "enum", "name": "E", "symbols": ["view", "call"]}},
                  {"name": "time", "type": {"type": "int", "logicalType": "date"}},
                  {"name": "count", "type": ["null", "double"]},
                  {"name": "props", "type": {"type": "map", "values": "boolean"}}]}""");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(schema))) {
            writer.setCodec(CodecFactory.fromString(codec)).create(schema, bytes);
            for (int i = 0; i < 2; i++) {
                writer.append(new GenericRecordBuilder(schema)
                        .set("entity", List.of(i == 0 ? "007" : "a,é"))
                        .set(
                                "event",
                                new GenericData.EnumSymbol(
                                        schema.getField("event").schema(), i == 0 ? "view" : "call"))
                        .set("time", 19_783 + i)
                        .set("count", i == 0 ? (Object) 2.0 : null)
                        .set("props", Map.of("a", true))
                        .build());
                writer.sync();
            }
        }
        return bytes.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2"})
    void anAvroContainerNeedsNoSchemaSetting(String codec) throws IOException {
        assertThat(preview(container(codec))).isEqualTo(COUNTED);
        assertThat(preview(gzip(container(codec)))).isEqualTo(COUNTED);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 17, 25, 200})
    void aCutOffAvroContainerIsNotTakenForAShorterOne(int missing) throws IOException {
        byte[] whole = container("null");

        call(Arrays.copyOf(whole, whole.length - missing)).assertFailure(1, "Avro container");
    }

    @Test
    void linesAreSplitAsTheJdkSplitsThem() throws IOException {
        Random random = new Random(3);
        for (int round = 0; round < 20; round++) {
            StringBuilder text = new StringBuilder();
            random.ints(150_000, 0, 4).forEach(pick -> text.append("\r\nx ".charAt(pick)));
            List<String> lines = text.toString().lines().toList();
            List<String> expected = new ArrayList<>();
            for (int i = 0; i < lines.size(); i++) {
                if (!lines.get(i).isBlank()) {
                    expected.add("line " + (i + 1) + lines.get(i));
                }
            }

            List<String> split = new ArrayList<>();
            JsonLines records =
                    new JsonLines(new ByteArrayInputStream(text.toString().getBytes(UTF_8)));
            for (FileRecord record = records.next(); record != null; record = records.next()) {
                split.add(record.location() + new String(record.json(), UTF_8));
            }
            assertThat(split).isEqualTo(expected);
        }
    }
}
